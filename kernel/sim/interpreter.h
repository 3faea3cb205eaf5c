#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "kernel/ir/program.h"
#include "kernel/sim/checkpoints.h"

namespace assay::sim {

/// A state that a run has entered.
struct Visit {
  std::uint32_t step;
  double time;
  std::optional<ir::ActionId> action;  ///< That led here.
  ir::StateView state;                 ///< The model's own variables.
};

/// Values that stand in for some inputs of a script. Draws are made as usual, so that the rest of the run
/// gets the same ones. A model with moves has no inputs, and is led through the recorded states instead.
struct Recording {
  struct Change {
    std::uint32_t step;
    ir::VarId input;
    ir::Value value;  ///< It holds until the input's next change.
  };

  std::vector<Change> changes;                   ///< In the order of their steps.
  std::map<std::uint32_t, ir::Choices> choices;  ///< From that step on: what the draws of a script yield.
  std::uint32_t last_step = 0;                   ///< After it, choices and moves are left to chance again.
};

struct RunRecord {
  struct Failure {
    RunError error;
    std::uint32_t step;
    ir::State state;
  };

  std::vector<Outcome> outcomes;                 ///< By monitor.
  std::vector<std::optional<Failure>> failures;  ///< By monitor: why its verdict is Error.
  std::optional<Failure> fault;
  ir::State last_state;
};

/// The meaning of a program, written to be read rather than to be fast. It prints runs, settles what
/// compiled code leaves in doubt, and is the oracle that compiled code is tested against.
class Interpreter : public Engine {
 public:
  Interpreter(const ir::Program& program, const RunRules& rules, Recording recording = {});

  /// `observe` may also see states past the step at which the run turns out to have been trapped.
  RunRecord run(const Start& start, const std::vector<bool>& watched,
                const std::function<void(const Visit&)>& observe = {});

  void simulate(RunFeed& feed, const std::vector<bool>& watched) override;
  ir::State last_state() const override { return recorded_.last_state; }

 private:
  class Run;

  const ir::Program& program_;
  RunRules rules_;
  Recording recording_;

  Transitions transitions_;
  Checkpoints checkpoints_;
  std::vector<ir::VarId> transients_;
  RunRecord recorded_;
};

}  // namespace assay::sim
