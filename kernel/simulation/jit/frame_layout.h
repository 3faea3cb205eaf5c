#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernel/ir/program.h"

/// The binary interface between a compiled kernel and its caller: the memory layout of the runs (the frame)
/// and the signature of the kernel function.
namespace assay::jit {

/// A set of SIMD lanes, with one bit per lane.
using LaneSet = std::uint32_t;
inline constexpr unsigned max_width = 32;

/// The layout of the frame, where the lanes of a kernel keep their runs between calls. It is a structure of
/// arrays. Each slot has 8 bytes per lane, and holds a vector of doubles or of 32-bit ints. Booleans are
/// stored as ints.
class FrameLayout {
 public:
  FrameLayout(const ir::Program& program, unsigned width)
      : width_(width), monitors_(program.monitors.size()) {
    for (const ir::Variable& variable : program.model.variables)
      resident_.push_back(variable.is_array_element ||
                          (std::holds_alternative<ir::Script>(program.model.behaviour) &&
                           resident_.size() < program.state_size));
    for (const auto& table : program.model.expressions.tables())
      table_ends_.push_back(table_ends_.back() + 8 * table->size());

    words_ = {stream(0), stream(1), stream(2), stream(3), next_stop()};
    for (std::size_t i = 0; i < monitors_; ++i) words_.insert(words_.end(), {verdict(i), steps(i)});
    for (std::uint32_t i = 0; i < program.model.variables.size(); ++i) {
      const ir::Variable& each = program.model.variables[i];
      if (i >= program.state_size || each.role != ir::Role::Scratch)
        (each.type == ir::Type::Real ? reals_ : words_).push_back(variable(ir::VarId{i}));
    }
  }

  /// Creates a layout for procedures only, without monitors.
  FrameLayout(const ir::Model& model, unsigned width)
      : width_(width), monitors_(0), resident_(model.variables.size(), true) {}

  unsigned width() const { return static_cast<unsigned>(width_); }
  LaneSet all_lanes() const { return static_cast<LaneSet>((std::uint64_t{1} << width_) - 1); }
  std::size_t slot_bytes() const { return 8 * width_; }
  /// Returns whether the code accesses the variable directly in the frame, instead of a copy in registers.
  bool is_resident(ir::VarId id) const { return resident_[index(id)]; }

  // These methods return offsets in bytes. A fresh lane is one that starts a new run. For such a lane the
  // caller sets the first three slots below, the parameters, and the resident variables that are not Scratch.
  std::size_t stream(std::size_t word) const { return slot_bytes() * word; }
  std::size_t next_stop() const { return slot_bytes() * 4; }
  std::size_t initial_verdict(std::size_t monitor) const { return slot_bytes() * (6 + 3 * monitor); }
  /// This slot holds one LaneSet: the lanes in which some monitor is still pending.
  std::size_t pending_lanes() const { return slot_bytes() * 5; }
  std::size_t verdict(std::size_t monitor) const { return initial_verdict(monitor) + slot_bytes(); }
  /// This slot holds the number of steps until the monitor decided.
  std::size_t steps(std::size_t monitor) const { return verdict(monitor) + slot_bytes(); }
  std::size_t variable(ir::VarId id) const { return initial_verdict(monitors_) + slot_bytes() * index(id); }
  /// All lanes share one copy of each lookup table.
  std::size_t table(std::size_t number) const {
    return initial_verdict(monitors_) + slot_bytes() * resident_.size() + table_ends_[number];
  }
  std::size_t size() const { return table(table_ends_.size() - 1); }

  // The offsets of the slots that hold the state of a run between steps.
  const std::vector<std::size_t>& run_word_slots() const { return words_; }
  const std::vector<std::size_t>& run_real_slots() const { return reals_; }

 private:
  std::size_t width_;
  std::size_t monitors_;
  std::vector<bool> resident_;
  std::vector<std::size_t> table_ends_{0};
  std::vector<std::size_t> words_, reals_;
};

/// Advances the `running` lanes until enough of them have stopped to be worth refilling. The `fresh` lanes
/// are a subset of them, and start a new run. The low half of the result is the set of lanes that are still
/// running. The high half is the set that needs fallback: these lanes met an error, or a draw that one random
/// word did not decide, and a scalar simulator must repeat their runs. Every other lane has decided all its
/// monitors or reached its next stop.
using KernelFunction = std::uint64_t(std::byte* frame, LaneSet running, LaneSet fresh,
                                     const std::uint64_t* constants);

inline constexpr const char* kernel_name = "advance";

}  // namespace assay::jit
