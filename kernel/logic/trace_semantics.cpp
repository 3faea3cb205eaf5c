#include "kernel/logic/trace_semantics.h"

#include <algorithm>

#include "kernel/support/errors.h"

namespace assay::logic {
namespace {

using TruthValues = std::vector<bool>;

/// Returns, for each step, the number of steps until `truth` equals `value`, or infinity if it never does.
std::vector<double> distances_to(const TruthValues& truth, bool value, std::size_t loop_start) {
  std::vector<double> distances(truth.size(), ir::infinity);
  for (int lap = 0; lap < 2; ++lap) {
    double distance = distances[loop_start];
    for (std::size_t step = truth.size(); step-- > 0;)
      distances[step] = distance = truth[step] == value ? 0 : distance + 1;
  }
  return distances;
}

/// Returns the index of the state after `step` steps, following the loop if necessary.
std::size_t state_at(const LassoTrace& trace, std::size_t step) {
  if (step < trace.length) return step;
  return trace.loop_start + (step - trace.loop_start) % (trace.length - trace.loop_start);
}

TruthValues evaluate_until(const TruthValues& stay, const TruthValues& goal, const Window& window,
                           const LassoTrace& trace) {
  const std::vector<double> to_stay_failure = distances_to(stay, false, trace.loop_start);
  const std::vector<double> to_goal = distances_to(goal, true, trace.loop_start);
  TruthValues truth(goal.size());
  for (std::size_t step = 0; step < truth.size(); ++step) {
    const double arrival =
        window.earliest + to_goal[state_at(trace, step + static_cast<std::size_t>(window.earliest))];
    truth[step] = arrival != ir::infinity && arrival <= std::min(window.latest, to_stay_failure[step]);
  }
  return truth;
}

}  // namespace

std::vector<bool> evaluate_on_trace(const Formula& formula, const LassoTrace& trace, UnknownPolicy policy) {
  const bool is_optimistic = policy == UnknownPolicy::Optimistic;
  const UnknownPolicy inner = is_optimistic == (formula->kind == Formula::Kind::Not)
                                  ? UnknownPolicy::Pessimistic
                                  : UnknownPolicy::Optimistic;
  std::vector<TruthValues> operands;
  for (const Formula& operand : formula->operands)
    operands.push_back(evaluate_on_trace(operand, trace, inner));
  const auto at_each_step = [&](const auto& value) {
    TruthValues truth(trace.length);
    for (std::size_t step = 0; step < trace.length; ++step) truth[step] = value(step);
    return truth;
  };
  switch (formula->kind) {
    case Formula::Kind::Atom:
      return at_each_step(
          [&](std::size_t i) { return trace.satisfies(formula->condition, i).value_or(is_optimistic); });
    case Formula::Kind::Not: return at_each_step([&](std::size_t i) { return !operands[0][i]; });
    case Formula::Kind::And:
      return at_each_step([&](std::size_t i) { return operands[0][i] && operands[1][i]; });
    case Formula::Kind::Or:
      return at_each_step([&](std::size_t i) { return operands[0][i] || operands[1][i]; });
    case Formula::Kind::Next:
      return at_each_step([&](std::size_t i) { return operands[0][state_at(trace, i + 1)]; });
    case Formula::Kind::Until: return evaluate_until(operands[0], operands[1], formula->window, trace);
  }
  unreachable();
}

}  // namespace assay::logic
