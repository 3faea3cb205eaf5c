#pragma once

#include <functional>

#include "kernel/simulation/choice/simulator_choice.h"
#include "kernel/support/parallel/thread_team.h"

/// Makes a batch of runs on a thread team, with one simulator of the chosen kind for each thread. The threads
/// take their runs from a RunQueue (kernel/simulation/run_queue.h).
namespace assay::simulation {

/// The simulators are kept between batches, because they cache the BSCCs that they have found.
class SimulatorTeam {
 public:
  using ThreadWork = std::function<void(const std::shared_ptr<Simulator>&)>;

  /// Calls `work` once on each thread, or only on the calling thread if `threads` is null. The other
  /// arguments say how to make a simulator for a thread that has none yet.
  void run(ThreadTeam* threads, const SimulatorChoice& choice, const ir::Program& program,
           const RunRules& rules, const ThreadWork& work);
  /// Discards the simulators. This is necessary when the program or the choice changes. The first thread gets
  /// `first`, unless that is null.
  void reset(std::shared_ptr<Simulator> first = nullptr) { simulators_ = {std::move(first)}; }

 private:
  std::vector<std::shared_ptr<Simulator>> simulators_;
};

}  // namespace assay::simulation
