#pragma once

#include <vector>

#include "kernel/jit/lanes.h"

namespace assay::jit {

/// Emits the code of a program's monitors, and tracks the verdict of each monitor in each lane.
class Watchers {
 public:
  using Event = ir::Block ir::Monitor::*;

  struct Watcher {
    const ir::Monitor& monitor;
    Cell open;  ///< The running lanes in which the monitor has not decided.
    Cell verdict, steps;

    void decide(Vector where, Vector code, Vector steps_made);
  };

  /// Loads the monitors' verdicts from the frame. `store` writes them back.
  Watchers(const ir::Program& program, Lanes& lanes, const FrameLayout& frame);
  void store() const;

  /// Returns the lanes in which some monitor is still pending.
  Vector live() const;
  void tell(Event event, Vector where);
  /// Notifies only the monitors whose block satisfies `matters`.
  void tell(Event event, Vector where, const std::function<bool(const ir::Block&)>& matters);
  /// Gives the verdict Undecided to all monitors that are pending in these lanes.
  void give_up(Vector where);
  /// Stops all lanes except these.
  void go_on_in(Vector lanes);

 private:
  const ir::Program& program_;
  Lanes& lanes_;
  const FrameLayout& frame_;
  std::vector<Watcher> watchers_;
};

}  // namespace assay::jit
