#include "kernel/simulation/choice/simulator_team.h"

namespace assay::simulation {

void SimulatorTeam::run(ThreadTeam* threads, const SimulatorChoice& choice, const ir::Program& program,
                        const RunRules& rules, const ThreadWork& work) {
  simulators_.resize(threads != nullptr ? threads->size() : 1);
  const auto run_thread = [&](unsigned thread) {
    if (!simulators_[thread]) simulators_[thread] = choice.make(program, rules);
    work(simulators_[thread]);
  };
  if (threads != nullptr) {
    threads->run(run_thread);
  } else {
    run_thread(0);
  }
}

}  // namespace assay::simulation
