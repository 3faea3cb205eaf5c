#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "kernel/ir/program.h"
#include "kernel/simulation/bscc_check_schedule.h"

/// The reference simulator. It interprets the IR directly, one run at a time, and can replay recorded inputs.
namespace assay::simulation {

/// A state that a run has entered.
struct VisitedState {
  std::uint32_t step;
  double time;
  std::optional<ir::ActionId> action;  ///< The action that led to this state.
  ir::StateView state;                 ///< The model's state variables, without those of monitors.
};

/// Recorded values that override some inputs of a script. The draws for these inputs are still made, so the
/// rest of the run gets the same random numbers. A model with moves has no inputs; its run follows the
/// recorded states instead.
struct InputRecording {
  struct Change {
    std::uint32_t step;
    ir::VarId input;
    ir::Value value;  ///< The input keeps this value until its next change.
  };

  std::vector<Change> changes;  ///< Sorted by step.
  /// The results of a script's draws, keyed by the first step in which they apply.
  std::map<std::uint32_t, ir::DrawValues> choices;
  std::uint32_t last_step = 0;  ///< After this step, draws and moves are random again.
};

/// The outcomes of one interpreted run, with the details of any error or fault.
struct RunRecord {
  struct Failure {
    RunError error;
    std::uint32_t step;
    ir::State state;
  };

  std::vector<RunOutcome> outcomes;              ///< Indexed by monitor.
  std::vector<std::optional<Failure>> failures;  ///< For each monitor whose verdict is Error, the cause.
  std::optional<Failure> fault;
  ir::State last_state;
};

/// Defines the semantics of a program, and is written for clarity rather than speed. It produces the runs
/// that are printed, repeats the runs that faster simulators cannot finish, and is the oracle in their tests.
class Interpreter : public Simulator {
 public:
  /// If the model has several initial states, the recording must select one. Throws InputError.
  Interpreter(const ir::Program& program, const RunRules& rules, InputRecording recording = {});

  /// Makes one run. BSCCs are detected late, so `observe` may see states after the step that the outcome
  /// reports.
  RunRecord run(const RunStart& start, const std::vector<bool>& watched,
                const std::function<void(const VisitedState&)>& observe = {});

  void simulate(RunFeed& feed, const std::vector<bool>& watched) override;
  ir::State last_state() const override { return recorded_.last_state; }

 private:
  class ActiveRun;

  const ir::Program& program_;
  RunRules rules_;
  InputRecording recording_;

  ir::State initial_state_;
  std::optional<TransitionEvaluator> transitions_;  // Present for guarded commands.
  BsccCheckSchedule bscc_checks_;
  std::vector<ir::VarId> transients_;
  RunRecord recorded_;
};

}  // namespace assay::simulation
