#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernel/ir/program.h"
#include "kernel/sim/trap_finder.h"

namespace assay::sim {

/// The checkpoints of one run so far.
struct Trail {
  std::vector<std::uint32_t> stops;
  std::vector<ir::Value> snapshots;  ///< One after another.

  void clear() {
    stops.clear();
    snapshots.clear();
  }
};

/// Ends the runs that would not end by themselves. Every engine stops a run here after 256, 512,
/// 1024... steps and at the step cap.
///
/// The rule: a monitor is decided at the first checkpoint whose state is Trapped and at which its TrapRule
/// gives a verdict, or, if that needs no sightings, at the cap if that state is Hopeless. Searching at every
/// checkpoint would cost hundreds of times what the runs do. But such a run stays trapped and never ends, so
/// it is safe to search late, and to look back along the trail for the checkpoint at which the run was
/// caught.
class Checkpoints {
 public:
  Checkpoints(const ir::Program& program, std::uint32_t max_steps);

  /// The number of steps at which a run that has made `steps` has to stop next.
  std::uint32_t next_stop(std::uint32_t steps) const;
  /// A run that ends by itself before this many steps has the same outcomes if it makes no stop at all.
  std::uint32_t first_search() const;

  /// The variables whose values make a snapshot: the model's own, and then those of monitors with traps.
  const std::vector<ir::VarId>& observed() const { return observed_; }
  ir::State snapshot_of(ir::StateView values) const;

  /// Settles what can be settled among the open outcomes of a run that has stopped. At the cap, that is
  /// all of them. The engine must then give the variables of monitors the values that it returns.
  std::vector<Setting> inspect(ir::StateView snapshot, std::uint32_t steps, Trail& trail,
                               std::span<Outcome> outcomes);

 private:
  std::optional<Outcome> look_for_trap(std::size_t monitor, const Trail& trail, std::uint32_t steps);
  std::optional<Verdict> apply(const ir::TrapRule& rule, ir::StateView snapshot,
                               const std::vector<bool>& answers);
  Prospect investigate(TrapFinder& finder, ir::StateView state, std::uint32_t steps);

  const ir::Program& program_;
  std::uint32_t max_steps_;
  std::size_t max_states_;
  std::vector<std::optional<TrapFinder>> finders_;  // By monitor.
  std::vector<ir::VarId> observed_;
  ir::State values_;  // Of all variables, for trap rules to read.
  bool any_finder_ = false;
  std::size_t slowness_;   // Of a search in this model, against one in a small model.
  std::size_t allowance_;  // States that searches ahead of their time may still waste.
};

}  // namespace assay::sim
