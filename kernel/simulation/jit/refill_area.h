#pragma once

#include <array>

#include "kernel/simulation/jit/frame_layout.h"

namespace assay::jit {

/// The part of the frame through which a kernel starts and counts runs in bulk.
struct RefillArea {
  static constexpr std::uint32_t max_appended = 256, capacity = max_appended + 2 * max_width;

  /// A queue of runs that have not started. The kernel computes their random streams, one array for each
  /// word.
  std::array<std::uint64_t, capacity> runs;
  std::array<std::array<std::uint32_t, capacity>, 4> streams;
  std::uint64_t seed;
  // Places in the queue: of the first run that no lane has taken, of the first without a stream, and its end.
  std::uint32_t next, first_unseeded, end;
  LaneSet taking_lanes;  ///< The fresh lanes that take their runs from the queue.
  std::uint32_t first_stop;
  LaneSet countable_lanes;
  LaneSet counted_lanes;  ///< In the last call.
  std::uint64_t counted_runs;
};

struct MonitorCounts {
  std::uint64_t satisfied, triggered;
};

}  // namespace assay::jit
