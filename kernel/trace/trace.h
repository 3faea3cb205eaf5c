#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "kernel/logic/problem.h"
#include "kernel/sim/interpreter.h"

/// A single run as a file: written for people and their tools, or read from what they recorded.
namespace assay::trace {

using Visitor = std::function<void(const sim::Visit&)>;
/// Takes a writer's text, piece by piece.
using Sink = std::function<void(std::string_view)>;

/// The states of a run, wherever they come from. There may be more than memory holds, so a writer keeps
/// none of them, and goes through them again if it has to.
struct Trace {
  const ir::Program& program;
  std::vector<ir::VarId> shown;
  std::function<void(const Visitor&)> for_each_state;
  const logic::Witness* witness = nullptr;  ///< If the run is one, so that it can be made again.

  const ir::Model& model() const { return program.model; }
  bool is_timed() const { return model().script || model().time == ir::Time::Continuous; }
  bool has_actions() const { return model().actions.size() > 1; }

  /// The states of a model with moves say all that there is to its run.
  bool has_choices() const { return witness != nullptr && model().script; }
  bool has_loop() const { return witness != nullptr && witness->loop_start; }
  /// The action that led to the state.
  const std::string& action_of(const sim::Visit& visit) const {
    return model().actions[visit.action.value_or(ir::silent_action)];
  }
  /// Where steps take no time, their number stands in for it.
  double time_of(const sim::Visit& visit) const { return is_timed() ? visit.time : visit.step; }
  double duration() const {
    double last = 0;
    for_each_state([&](const sim::Visit& visit) { last = time_of(visit); });
    return last;
  }
};

/// When a step ends, as Trace::time_of has it. Not for continuous time.
inline double time_of_step(const ir::Model& model, double step) {
  return model.script ? model.script->tick.seconds(step) : step;
}

/// Whether its values are amounts, which can be near each other, rather than names.
inline bool is_numeric(const ir::Variable& variable) {
  return variable.type != ir::Type::Bool && !variable.enumerators;
}

}  // namespace assay::trace
