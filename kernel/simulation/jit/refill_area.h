#pragma once

#include <array>

#include "kernel/simulation/jit/frame_layout.h"

namespace assay::jit {

/// The memory through which a *kernel* (the compiled simulation function) takes new runs for its SIMD lanes,
/// and adds up the outcomes of those that have ended. It is part of the kernel's memory, the *frame*. A
/// *fresh* lane is one that starts a new run. A RunBuffer fills the queue and reads the sums.
/// simulation_kernel.h defines the terms of the JIT.
struct RefillArea {
  static constexpr std::uint32_t max_appended = 256, capacity = max_appended + 2 * max_width;

  /// A queue of runs that have not started. The kernel computes their random streams, one array for each
  /// word.
  std::array<std::uint64_t, capacity> runs;
  std::array<std::array<std::uint32_t, capacity>, 4> streams;
  std::uint64_t seed;
  // Indices into the queue: of the first run that no lane has taken, of the first without a stream, and its
  // end.
  std::uint32_t next, first_unseeded, end;
  LaneSet taking_lanes;  ///< The fresh lanes that take their runs from the queue.
  /// The step count at which a new run must first pause.
  std::uint32_t first_stop;
  /// The lanes whose outcomes the kernel may add up.
  LaneSet countable_lanes;
  LaneSet counted_lanes;  ///< The lanes whose outcomes the last call has added up.
  std::uint64_t counted_runs;
};

struct MonitorCounts {
  std::uint64_t satisfied, triggered;
};

}  // namespace assay::jit
