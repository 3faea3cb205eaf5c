#pragma once

#include <vector>

#include "kernel/simulation/jit/lane_context.h"

namespace assay::jit {

/// Emits the code of a program's monitors, and tracks the verdict of each monitor in each lane.
class MonitorEmitter {
 public:
  using MonitorEvent = ir::Block ir::Monitor::*;

  struct LaneMonitorState {
    const ir::Monitor& monitor;
    MutableVector pending;  ///< The running lanes in which the monitor has not decided.
    MutableVector verdict, steps;

    void decide(SimdVector where, SimdVector code, SimdVector steps_made);
  };

  /// Loads the monitors' verdicts from the frame. `store` writes them back.
  MonitorEmitter(const ir::Program& program, LaneContext& lanes, const FrameLayout& frame);
  void store() const;

  /// Returns the lanes in which some monitor is still pending.
  SimdVector pending_lanes() const;
  void notify(MonitorEvent event, SimdVector where);
  /// Notifies only the monitors whose block satisfies `should_emit`.
  void notify(MonitorEvent event, SimdVector where, const std::function<bool(const ir::Block&)>& should_emit);
  /// Gives the verdict Undecided to all monitors that are pending in these lanes.
  void mark_undecided(SimdVector where);
  /// Stops all lanes except these.
  void restrict_to(SimdVector lanes);

 private:
  const ir::Program& program_;
  LaneContext& lanes_;
  const FrameLayout& frame_;
  std::vector<LaneMonitorState> monitor_states_;
};

}  // namespace assay::jit
