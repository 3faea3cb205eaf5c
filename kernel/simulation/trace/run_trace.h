#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "kernel/logic/search_problem.h"
#include "kernel/simulation/interpreter.h"

/// The view of a single run that the CSV, VCD and SVG writers and the comparison with a reference all work
/// on.
namespace assay::trace {

using TraceVisitor = std::function<void(const simulation::VisitedState&)>;
/// Receives a writer's output in pieces.
using TextSink = std::function<void(std::string_view)>;

/// The states of one run, from any source. They may not fit in memory, so a writer stores none of them and
/// iterates again if it needs to.
struct RunTrace {
  const ir::Program& program;
  std::vector<ir::VarId> shown;
  std::function<void(const TraceVisitor&)> for_each_state;
  /// Set if a verification engine has found the run, so that the file can replay it.
  const logic::Witness* witness = nullptr;

  const ir::Model& model() const { return program.model; }
  bool is_timed() const { return model().tick() || model().time() == ir::Time::Continuous; }
  bool has_actions() const { return model().actions().size() > 1; }

  /// A witness's *choices* are the results of its random draws. Only a script needs them written. For guarded
  /// commands, the states determine the run.
  bool has_choices() const {
    return witness != nullptr && std::holds_alternative<ir::Script>(model().behaviour);
  }
  bool has_loop() const { return witness != nullptr && witness->loop_start; }
  /// Returns the action that led to the state.
  const std::string& action_of(const simulation::VisitedState& visit) const {
    return model().actions()[visit.action.value_or(ir::silent_action)];
  }
  /// Returns the time of the state, or its step number if the model is untimed.
  double time_of(const simulation::VisitedState& visit) const { return is_timed() ? visit.time : visit.step; }
  double duration() const {
    double last = 0;
    for_each_state([&](const simulation::VisitedState& visit) { last = time_of(visit); });
    return last;
  }
};

/// Returns the time at which a step ends, consistent with RunTrace::time_of. The model must use discrete
/// time.
inline double time_of_step(const ir::Model& model, double step) {
  return model.tick().value_or(ir::Period{}).seconds(step);
}

/// Returns whether the variable holds quantities, for which a tolerance makes sense, rather than names.
inline bool is_numeric(const ir::Variable& variable) {
  return variable.type != ir::Type::Bool && !variable.enumerators;
}

}  // namespace assay::trace
