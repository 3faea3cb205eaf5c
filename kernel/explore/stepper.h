#pragma once

#include <array>
#include <bit>

#include "kernel/explore/machine.h"

/// Enumerates successor states by running a NextStateGenerator's code for every choice vector.
namespace assay::explore {

/// Enumerates the successors of a list of states, on one thread. Each SIMD lane works on one source state at
/// a time. The order of the successors depends only on the list.
class Stepper {
 public:
  struct Successor {
    std::size_t source;
    Words state;  ///< It is meaningless after a fault.
    Words letter;
    bool is_fault;
    unsigned lane;
  };

  explicit Stepper(const Machine& machine);

  /// Starts to enumerate the initial states in which the fixed variables have these values.
  void begin_at_start(const std::vector<ir::Value>& pins);
  /// Starts to enumerate the successors of these packed states, which must not move in memory meanwhile.
  void begin(std::vector<const Word*> sources);

  bool is_done() const { return busy_ == 0; }
  /// Visits the next successor in each busy lane.
  template <class Visit>
  void advance(const Visit& visit) {
    const auto [arrived, faulted] = step();
    const std::size_t state_size = machine_.state().size();
    for (jit::LaneSet lanes = busy_; lanes != 0; lanes &= lanes - 1) {
      const auto lane = static_cast<unsigned>(std::countr_zero(lanes));
      if (((arrived >> lane) & 1U) != 0) {
        for (std::size_t i = 0; i < successor_.size(); ++i) successor_[i] = packed_[i].row[lane];
        visit(Successor{source_of_[lane], Words(successor_).first(state_size),
                        Words(successor_).subspan(state_size), ((faulted >> lane) & 1U) != 0, lane});
      }
      if (!wind_tape(lane)) take_source(lane);
    }
  }
  /// Returns the choices that led to the successor. It is valid only while the successor is being visited.
  ir::Choices choices(const Successor& successor) const;

 private:
  struct Stepped {
    jit::LaneSet arrived, faulted;
  };

  Stepped step();
  jit::LaneSet call(Machine::Entry entry);
  /// Advances the lane's choice vector like an odometer. Returns false if all choices have been tried.
  bool wind_tape(unsigned lane);
  void take_source(unsigned lane);
  void fill(std::vector<Lanes>& frame, ir::VarId variable, ir::Value value) const;
  std::size_t slot_of(ir::VarId variable) const { return machine_.layout_.variable(variable) / sizeof(Row); }

  const Machine& machine_;
  std::vector<Lanes> frame_;
  std::vector<Lanes> initial_frame_;  // It ends where the choice vector begins.
  std::vector<Lanes> unpacked_;  // The packed source state of each lane.
  std::vector<Lanes> packed_;  // Each lane's successor, followed by its letter.
  std::vector<Word> successor_;
  std::size_t length_slot_, arities_slot_, choices_slot_;
  bool is_starting_ = false;
  std::vector<const Word*> sources_;
  std::size_t next_source_ = 0;
  std::array<std::size_t, lane_count> source_of_{};
  jit::LaneSet busy_ = 0;
};

}  // namespace assay::explore
