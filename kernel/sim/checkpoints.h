#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernel/ir/program.h"
#include "kernel/sim/trap_finder.h"

namespace assay::sim {

/// The states in which one run stood at its checkpoints so far, one after another.
using Trail = std::vector<ir::Value>;

/// Ends the runs that would not end by themselves. Every engine stops a run here after 256, 512,
/// 1024... steps and at the step cap.
///
/// The rule: a monitor is decided at the first checkpoint whose state is Trapped, or at the cap if
/// that state is Hopeless. Searching at every checkpoint would cost hundreds of times what the runs
/// do. But a trapped run stays trapped and never ends, so it is safe to search late, and to look back
/// along the trail for the checkpoint at which the run was caught.
class Checkpoints {
 public:
  Checkpoints(const ir::Program& program, std::uint32_t max_steps);

  /// The number of steps at which a run that has made `steps` has to stop next.
  std::uint32_t next_stop(std::uint32_t steps) const;

  /// Settles what can be settled among the open outcomes of a run that has stopped. At the cap, that is
  /// all of them. `state` holds the model's own variables.
  void inspect(ir::StateView state, std::uint32_t steps, Trail& trail, std::span<Outcome> outcomes);

 private:
  Prospect investigate(TrapFinder& finder, ir::StateView state, std::uint32_t steps);

  const ir::Program& program_;
  std::uint32_t max_steps_;
  std::size_t max_states_;
  std::vector<std::optional<TrapFinder>> finders_;  // By monitor.
  bool any_finder_ = false;
  std::size_t allowance_ = 10'000;  // States that searches ahead of their time may still waste.
};

}  // namespace assay::sim
