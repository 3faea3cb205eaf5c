#pragma once

#include <vector>

#include "kernel/simulation/jit/lane_context.h"
#include "kernel/simulation/jit/monitor_wakeup_analysis.h"

/// A *monitor* is IR code that observes a run and decides a property (ir::Monitor). Each SIMD *lane* holds
/// one run, and is *pending* until its monitor has decided. A lane that needs *fallback* has its run repeated
/// by a scalar simulator. simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// Emits the code of a program's monitors, and tracks the verdict of each monitor in each lane.
class MonitorEmitter {
 public:
  using MonitorEvent = ir::Block ir::Monitor::*;

  struct LaneMonitorState {
    const ir::Monitor& monitor;
    MonitorWakeupAnalysis wakeups;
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
  /// Emits only those parts of `on_state` that the step can affect. A step *wakes* a monitor if that code may
  /// have an effect after it, and the *facts* are the conditions whose values are then known without a test.
  /// If `after_rare_verdict` is given, verdicts are put behind an unlikely branch, at whose end it is called.
  void notify_state_after(const KnownStep& step, SimdVector where,
                          const std::function<void()>& after_rare_verdict = {});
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
