#include "kernel/logic/trace.h"

#include <algorithm>

#include "kernel/base/errors.h"

namespace assay::logic {
namespace {

using Truth = std::vector<bool>;

/// Returns, for each step, the number of steps until `truth` equals `value`, or infinity if it never does.
std::vector<double> waits_for(const Truth& truth, bool value, std::size_t loop_start) {
  std::vector<double> waits(truth.size(), ir::infinity);
  for (int lap = 0; lap < 2; ++lap) {
    double wait = waits[loop_start];
    for (std::size_t step = truth.size(); step-- > 0;)
      waits[step] = wait = truth[step] == value ? 0 : wait + 1;
  }
  return waits;
}

/// Returns the index of the state after `step` steps, following the loop if necessary.
std::size_t state_at(const Trace& trace, std::size_t step) {
  if (step < trace.length) return step;
  return trace.loop_start + (step - trace.loop_start) % (trace.length - trace.loop_start);
}

Truth until_along(const Truth& stay, const Truth& goal, const Window& window, const Trace& trace) {
  const std::vector<double> strays = waits_for(stay, false, trace.loop_start);
  const std::vector<double> goals = waits_for(goal, true, trace.loop_start);
  Truth truth(goal.size());
  for (std::size_t step = 0; step < truth.size(); ++step) {
    const double arrival =
        window.earliest + goals[state_at(trace, step + static_cast<std::size_t>(window.earliest))];
    truth[step] = arrival != ir::infinity && arrival <= std::min(window.latest, strays[step]);
  }
  return truth;
}

}  // namespace

std::vector<bool> truth_along(const Formula& formula, const Trace& trace, Doubt doubt) {
  const bool is_favoured = doubt == Doubt::InFavour;
  const Doubt inner = is_favoured == (formula->kind == Formula::Kind::Not) ? Doubt::Against : Doubt::InFavour;
  std::vector<Truth> operands;
  for (const Formula& operand : formula->operands) operands.push_back(truth_along(operand, trace, inner));
  const auto at_each_step = [&](const auto& value) {
    Truth truth(trace.length);
    for (std::size_t step = 0; step < trace.length; ++step) truth[step] = value(step);
    return truth;
  };
  switch (formula->kind) {
    case Formula::Kind::Atom:
      return at_each_step(
          [&](std::size_t i) { return trace.satisfies(formula->condition, i).value_or(is_favoured); });
    case Formula::Kind::Not: return at_each_step([&](std::size_t i) { return !operands[0][i]; });
    case Formula::Kind::And:
      return at_each_step([&](std::size_t i) { return operands[0][i] && operands[1][i]; });
    case Formula::Kind::Or:
      return at_each_step([&](std::size_t i) { return operands[0][i] || operands[1][i]; });
    case Formula::Kind::Next:
      return at_each_step([&](std::size_t i) { return operands[0][state_at(trace, i + 1)]; });
    case Formula::Kind::Until: return until_along(operands[0], operands[1], formula->window, trace);
  }
  unreachable();
}

}  // namespace assay::logic
