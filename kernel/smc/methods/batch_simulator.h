#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "kernel/ir/program.h"
#include "kernel/simulation/simulator.h"
#include "kernel/statespace/distributed/replay_log.h"

namespace assay::simulation {
class SimulatorChooser;
}

/// Runs batches of simulations for importance splitting and for *pilots*, which are the trial runs that tune
/// a method before the real samples are taken. Each purpose gets its own random streams.
namespace assay::methods {

/// The purpose of a set of random streams. `Plain` is for the ordinary runs of the unchanged model. The
/// numbers are part of the draw protocol (docs/internals/draws.md).
enum class StreamPhase : std::uint8_t {
  Plain,
  BiasChoice,
  Splitting,
  SchedulerCandidates,
  SchedulerBudget,
  SchedulerSearch,
  BatchLength,
  PlainPilot,
  LevelPlacement,
  MethodTrial,
  CrossCheck,
  ChoiceDetection,
  LearnedScheduler,
};

/// Returns the value for RunStart::phase. `part` and `number` give one purpose many independent streams, such
/// as one for each level of splitting and each run of that level.
constexpr std::uint64_t encode_phase(StreamPhase phase, std::uint64_t part = 0, std::uint32_t number = 0) {
  return static_cast<std::uint64_t>(phase) << 56U | part << 32U | number;
}

/// Thrown by a BatchSimulator whose work has been cancelled.
struct Cancelled : std::exception {};

/// Simulates batches of runs on one thread.
class BatchSimulator {
 public:
  using RunStartCallback = std::function<simulation::RunStart(std::uint64_t run)>;
  using OutcomeCallback = std::function<void(std::uint64_t run, const simulation::RunOutcome&)>;

  BatchSimulator(const ir::Program& program, const simulation::RunRules& rules,
                 std::shared_ptr<simulation::Simulator> simulator, const std::atomic<bool>& cancelled);

  /// Simulates runs 0 to count - 1 with one monitor. The runs end in any order. Throws InputError if one has
  /// an error.
  void run(std::uint64_t count, const RunStartCallback& start_of, const OutcomeCallback& record,
           std::size_t monitor = 0);
  /// Returns the last state of the run that is being recorded.
  ir::State last_state() const { return simulator_->last_state(); }

  std::uint64_t seed() const { return rules_.seed; }
  const ir::Program& program() const { return program_; }
  /// Returns the cost of the runs and steps in work units, of which a core does about 5e10 per second. Pilots
  /// count work instead of seconds, so that they make the same decisions on every machine.
  double work(double runs, double steps) const { return runs * work_per_run_ + steps * work_per_step_; }

 private:
  [[noreturn]] void reject_run(const simulation::RunStart& start, const std::vector<bool>& watched,
                               std::size_t monitor) const;

  const ir::Program& program_;
  simulation::RunRules rules_;
  std::shared_ptr<simulation::Simulator> simulator_;
  const std::atomic<bool>& cancelled_;
  double work_per_run_, work_per_step_;
};

/// Creates the BatchSimulators of a pilot.
struct SimulatorFactory {
  simulation::SimulatorChooser& chooser;
  const std::atomic<bool>& cancelled;
  /// Checkpoints the pilot. Each call of a simulator should be inside a ReplayLog::step.
  statespace::ReplayLog& log;

  BatchSimulator create(const ir::Program& program, const simulation::RunRules& rules) const;
};

}  // namespace assay::methods
