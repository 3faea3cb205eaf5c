#pragma once

#include <array>
#include <bit>

#include "kernel/statespace/successors/next_state_generator.h"

/// Enumerates successor states by running a NextStateGenerator's code for every choice vector, which is a
/// list of outcomes for the draws of one step (see choice_vector.h). next_state_generator.h defines letters
/// and fixed variables, and state_packing.h defines lanes and frames.
namespace assay::statespace {

/// Enumerates the successors of a list of states, on one thread. Each SIMD lane works on one source state at
/// a time. The order of the successors depends only on the list.
class SuccessorEnumerator {
 public:
  struct Successor {
    const PackedWord* source;  ///< It is null for an initial state.
    PackedWords state;         ///< It is meaningless after a fault.
    PackedWords letter;
    bool is_fault;
    unsigned lane;
  };

  explicit SuccessorEnumerator(const NextStateGenerator& generator);

  /// Starts to enumerate the initial states in which the fixed variables have these values.
  void begin_initial(const std::vector<ir::Value>& fixed_values);
  /// Starts to enumerate the successors of records that each begin with a packed state. They must not move in
  /// memory meanwhile.
  void begin(PackedWords records, std::size_t record_size) {
    begin(records.data(), records.size() / record_size, record_size);
  }
  void begin_one(const PackedWord* state) { begin(state, 1, 0); }

  bool is_done() const { return busy_ == 0; }
  /// Visits the next successor in each busy lane.
  template <class Visit>
  void advance(const Visit& visit) {
    const auto [arrived, faulted] = step();
    const std::size_t state_size = generator_.state_packing().size();
    for (jit::LaneSet lanes = busy_; lanes != 0; lanes &= lanes - 1) {
      const auto lane = static_cast<unsigned>(std::countr_zero(lanes));
      if (((arrived >> lane) & 1U) != 0) {
        for (std::size_t i = 0; i < successor_.size(); ++i) successor_[i] = packed_[i].row[lane];
        visit(Successor{source_of_[lane], PackedWords(successor_).first(state_size),
                        PackedWords(successor_).subspan(state_size), ((faulted >> lane) & 1U) != 0, lane});
      }
      if (!next_choice(lane)) take_source(lane);
    }
  }
  /// Returns the choices that led to the successor. It is valid only while the successor is being visited.
  ir::DrawValues choices(const Successor& successor) const;

 private:
  struct StepResult {
    jit::LaneSet arrived, faulted;
  };

  void begin(const PackedWord* first, std::size_t count, std::size_t stride);
  StepResult step();
  jit::LaneSet call(NextStateGenerator::EntryPoint entry);
  /// Advances the lane's choice vector like an odometer. Returns false if all choices have been tried.
  bool next_choice(unsigned lane);
  void take_source(unsigned lane);
  void fill(std::vector<AlignedLaneRow>& frame, ir::VarId variable, ir::Value value) const;
  std::size_t slot_of(ir::VarId variable) const {
    return generator_.layout_.variable(variable) / sizeof(LaneRow);
  }

  const NextStateGenerator& generator_;
  std::vector<AlignedLaneRow> frame_;
  std::vector<AlignedLaneRow> initial_frame_;  // It ends where the choice vector begins.
  std::vector<AlignedLaneRow> unpacked_;       // The packed source state of each lane.
  std::vector<AlignedLaneRow> packed_;         // Each lane's successor, followed by its letter.
  std::vector<PackedWord> successor_;
  std::size_t length_slot_, arities_slot_, choices_slot_;
  bool is_starting_ = false;
  const PackedWord* next_source_ = nullptr;
  std::size_t sources_left_ = 0, source_stride_ = 0;
  std::array<const PackedWord*, lane_count> source_of_{};
  jit::LaneSet busy_ = 0;
};

}  // namespace assay::statespace
