#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kernel/ir/model.h"

/// A program is a model together with its monitors, which observe a run and decide the properties on it.
/// This is the only input of a simulation engine.
namespace assay::ir {

/// Asks the engine to set `answer` to whether `condition` holds in any state of a BSCC. The condition reads
/// only the model's own variables.
struct BsccOccurrence {
  ExprId condition;
  VarId answer;
};

/// Decides a monitor that could otherwise wait for ever, once the run is in a bottom strongly connected
/// component (BSCC) in which the wait cannot end.
struct BsccRule {
  ExprId escape;  ///< Over the model's own variables. The rule applies only to BSCCs where it never holds.
  /// The verdicts, over the monitor's variables and the answers in `occurrences`. Suppose that one of them
  /// holds in a BSCC where all occurrence conditions are defined. Then the monitor itself must be unable to
  /// decide or fail there, so that the outcome does not depend on when the BSCC is detected.
  ExprId satisfied, violated;
  std::vector<BsccOccurrence> occurrences;
};

/// Observes runs for one property. A monitor writes only its own variables and never draws, so a run does not
/// depend on which monitors observe it. Its blocks are executed only until it has decided. Its Scratch arrays
/// are not initialised at the start of a run.
struct Monitor {
  Block on_state;  ///< Runs in each state that the run enters, including the first.
  Block on_halt;   ///< Runs when no step can change the state. It must decide if that is a deadlock.
  /// Runs before a state is left, when the action and the delay are known. For a script, it must not decide.
  Block on_jump;
  /// Runs after `on_state` in the last state of a run that faults. Unless it decides, the run is undecided.
  Block on_fault;
  std::optional<BsccRule> bscc_rule;
  std::optional<VarId> value;      ///< The real result of the run, if the query asks for a number.
  std::optional<VarId> triggered;  ///< Becomes true when the property's trigger occurs (non-vacuity).
  Span span;
};

/// Variables that the engine updates and that monitors may read. A *jump* is a transition from one state to
/// the next.
struct RunCounters {
  VarId steps;   ///< The number of jumps so far. `on_jump` must not read it.
  VarId time;    ///< When the current state was entered. Valid in continuous time only.
  VarId delay;   ///< The sojourn time of the current state. Valid in continuous time, in `on_jump` only.
  VarId action;  ///< The action by which the state is left. Valid in `on_jump` only.
};

/// A model with its monitors. It does not depend on the input language.
struct Program {
  explicit Program(Model monitored_model)
      : model(std::move(monitored_model)),
        state_size(model.variables.size()),
        counters{.steps = model.add({"steps", Type::Int, {0, max_int}}),
                 .time = model.add({"time", Type::Real}),
                 .delay = model.add({"delay", Type::Real}),
                 .action = model.add({"action", Type::Int, {0, max_int}})} {}

  Model model;
  std::size_t state_size;  ///< The number of the model's own variables. Counters and monitors follow them.
  RunCounters counters;
  std::vector<Monitor> monitors;

  /// Returns a copy for short trial runs, in which a BSCC search would take longer than the runs themselves.
  Program without_bscc_rules() const {
    Program copy = *this;
    for (Monitor& monitor : copy.monitors) monitor.bscc_rule.reset();
    return copy;
  }

  /// Returns those of the model's own variables in which monitors store past values at each jump.
  std::vector<VarId> history_variables() const {
    std::vector<VarId> written;
    for (const Monitor& monitor : monitors) {
      for_each_statement(monitor.on_jump, [&](const Statement& statement) {
        const auto* assignment = std::get_if<Assignment>(&statement.node);
        if (assignment != nullptr && index(assignment->variable) < state_size)
          written.push_back(assignment->variable);
      });
    }
    return written;
  }
};

}  // namespace assay::ir
