#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernel/ir/program.h"

/// The binary interface between a *kernel* and its caller. The kernel is the compiled function that steps one
/// run in each SIMD *lane*. This file gives its signature, and the layout of the *frame*: the memory that
/// holds the runs between calls. simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// A set of SIMD lanes, with one bit per lane.
using LaneSet = std::uint32_t;
inline constexpr unsigned max_width = 32;
inline constexpr std::size_t cache_line = 64;

/// The type of the elements of a vector in memory. A Short has 16 bits, a Word has 32, and a Real is a
/// double. A true Boolean is 1 in a Word, and -1 in a Short.
enum class Storage : std::uint8_t { Short, Word, Real };

constexpr std::size_t bytes_of(Storage storage) { return std::size_t{2} << static_cast<unsigned>(storage); }

constexpr ir::Value stored_value(const ir::Variable& variable, Storage storage, ir::Value value) {
  return variable.type == ir::Type::Bool && storage == Storage::Short ? -value : value;
}

/// The place of one vector in the frame.
struct Slot {
  std::size_t offset = 0;
  Storage storage = Storage::Word;
};

/// Where a variable is while the kernel runs.
enum class Residence : std::uint8_t {
  Registers,  ///< The kernel loads it from the frame on entry, and stores it on exit.
  Frame,
  Runtime,  ///< The kernel never touches it. Its KernelRuntime knows the value.
};

/// The layout of the frame, where the lanes of a kernel keep their runs between calls. It is a structure of
/// arrays, with one slot for each variable.
class FrameLayout {
 public:
  /// `runtime_bytes` are set aside for the kernel's KernelRuntime: C++ code that some kernels call for a part
  /// of each step.
  FrameLayout(const ir::Program& program, unsigned width, std::vector<Residence> residences,
              std::size_t runtime_bytes = 0);
  /// Creates a layout for procedures only. Its slots are in the order of the variables, and have 8 bytes for
  /// each lane. It has no Shorts.
  FrameLayout(const ir::Model& model, unsigned width);

  unsigned width() const { return width_; }
  LaneSet all_lanes() const { return static_cast<LaneSet>((std::uint64_t{1} << width_) - 1); }
  Residence residence_of(ir::VarId id) const { return residences_[index(id)]; }
  Slot slot_of(ir::VarId id) const { return variables_[index(id)]; }
  std::size_t variable(ir::VarId id) const { return slot_of(id).offset; }

  // These methods return offsets in bytes, of slots of Words unless they say otherwise. A fresh lane is one
  // that starts a new run. The caller sets its parameters, and also the next two slots unless the lane takes
  // its run from the queue of waiting runs in the RefillArea.
  std::size_t stream(std::size_t word) const { return header_slot(word); }
  /// Each lane's *stop*: the step count at which it must pause.
  std::size_t next_stop() const { return header_slot(4); }
  std::size_t place_in_queue() const { return header_slot(5); }
  /// One LaneSet: the lanes in which some monitor is still pending, which means that it has not decided.
  std::size_t pending_lanes() const { return header_slot(6); }
  std::size_t initial_verdict(std::size_t monitor) const { return header_slot(7 + 7 * monitor); }
  std::size_t verdict(std::size_t monitor) const { return header_slot(8 + 7 * monitor); }
  /// The number of steps until the monitor decided.
  std::size_t steps(std::size_t monitor) const { return header_slot(9 + 7 * monitor); }
  /// The verdicts of the monitor with which a run's outcome may be added to the sums, one bit for each.
  std::size_t countable_verdicts(std::size_t monitor) const { return header_slot(10 + 7 * monitor); }
  /// A slot of Reals, with the steps of the runs that each lane has counted.
  std::size_t step_sums(std::size_t monitor) const { return header_slot(11 + 7 * monitor); }
  /// One MonitorCounts, which may take two slots.
  std::size_t monitor_counts(std::size_t monitor) const { return header_slot(12 + 7 * monitor); }
  std::size_t refill_area() const { return refill_area_; }
  /// All lanes share one copy of each lookup table.
  std::size_t table(std::size_t number) const { return tables_[number]; }
  /// The part of the frame that belongs to the KernelRuntime. It is aligned to a cache line.
  std::size_t runtime() const { return runtime_; }
  std::size_t size() const { return size_; }

  /// Consecutive slots that the kernel resets in fresh lanes.
  struct ResetRegion {
    Slot first;
    std::vector<ir::Value> initial_values;  ///< One for each slot, as it is stored.
    std::size_t initial_values_offset = 0;  ///< Here the caller puts these values, in the slots' storage.
  };
  const std::vector<ResetRegion>& reset_regions() const { return reset_regions_; }
  /// The slots that hold the state of a run between steps.
  const std::vector<Slot>& run_slots() const { return run_slots_; }

 private:
  std::size_t header_slot(std::size_t number) const { return std::size_t{8} * width_ * number; }
  std::size_t allocate(std::size_t bytes, std::size_t alignment);
  void place_tables(const ir::Model& model);

  unsigned width_;
  std::vector<Residence> residences_;
  std::vector<Slot> variables_, run_slots_;
  std::vector<ResetRegion> reset_regions_;
  std::vector<std::size_t> tables_;
  std::size_t refill_area_ = 0, runtime_ = 0, size_ = 0;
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
