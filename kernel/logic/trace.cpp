#include "kernel/logic/trace.h"

#include <algorithm>

#include "kernel/base/errors.h"

namespace assay::logic {
namespace {

using Truth = std::vector<bool>;

/// From each step, the first at which `truth` has the value. Infinite if there is none.
std::vector<double> first_steps(const Truth& truth, bool value) {
  std::vector<double> first(truth.size());
  double found = ir::infinity;
  for (std::size_t step = truth.size(); step-- > 0;) {
    if (truth[step] == value) found = static_cast<double>(step);
    first[step] = found;
  }
  return first;
}

Truth until_along(const Truth& stay, const Truth& goal, const Window& window) {
  const std::vector<double> strays = first_steps(stay, false);
  const std::vector<double> goals = first_steps(goal, true);
  const auto last = static_cast<double>(goal.size() - 1);
  Truth truth(goal.size());
  for (std::size_t step = 0; step < truth.size(); ++step) {
    const auto now = static_cast<double>(step);
    const double opening = now + window.earliest;
    const double arrival = std::max(opening, goals[static_cast<std::size_t>(std::min(opening, last))]);
    truth[step] = arrival != ir::infinity && arrival <= std::min(now + window.latest, strays[step]);
  }
  return truth;
}

}  // namespace

std::vector<bool> truth_along(const Formula& formula, const Trace& trace) {
  std::vector<Truth> operands;
  for (const Formula& operand : formula->operands) operands.push_back(truth_along(operand, trace));
  const auto at_each_step = [&](const auto& value) {
    Truth truth(trace.length);
    for (std::size_t step = 0; step < trace.length; ++step) truth[step] = value(step);
    return truth;
  };
  switch (formula->kind) {
    case Formula::Kind::Atom:
      return at_each_step([&](std::size_t i) { return trace.satisfies(formula->condition, i); });
    case Formula::Kind::Not: return at_each_step([&](std::size_t i) { return !operands[0][i]; });
    case Formula::Kind::And:
      return at_each_step([&](std::size_t i) { return operands[0][i] && operands[1][i]; });
    case Formula::Kind::Or:
      return at_each_step([&](std::size_t i) { return operands[0][i] || operands[1][i]; });
    case Formula::Kind::Next:
      return at_each_step([&](std::size_t i) { return operands[0][std::min(i + 1, trace.length - 1)]; });
    case Formula::Kind::Until: return until_along(operands[0], operands[1], formula->window);
  }
  unreachable();
}

}  // namespace assay::logic
