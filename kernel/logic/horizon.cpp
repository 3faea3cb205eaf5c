#include "kernel/logic/horizon.h"

#include <algorithm>

#include "kernel/logic/clock_expressions.h"
#include "kernel/support/match.h"

namespace assay::logic {
namespace {

bool is_unbounded_operator(const Formula& formula) {
  return formula->kind == Formula::Kind::Until && formula->window.latest == ir::infinity;
}

/// Returns the last step at which the top operator reads an operand, if it starts by step `latest_start`.
double end_of_operator(const Formula& formula, double latest_start, double horizon) {
  const Window& window = formula->window;
  if (is_unbounded_operator(formula))
    return std::max(horizon, latest_start + window.earliest + window.implied_bound);
  if (formula->kind == Formula::Kind::Until) return latest_start + window.latest;
  return latest_start + (formula->kind == Formula::Kind::Next ? 1 : 0);
}

RelevantSteps relevant_steps_from(const Formula& formula, double latest_start, double horizon) {
  const double end = end_of_operator(formula, latest_start, horizon);
  RelevantSteps relevant{end, is_unbounded_operator(formula)};
  for (const Formula& operand : formula->operands) {
    const RelevantSteps inner = relevant_steps_from(operand, end, horizon);
    relevant = {std::max(relevant.last, inner.last), relevant.is_truncated || inner.is_truncated};
  }
  return relevant;
}

/// Rewrites each unbounded `a U b` to `(a && !over) U b`, where `over` holds from the operator's last step.
class HorizonRewriter {
 public:
  HorizonRewriter(std::uint32_t horizon, ir::Program& program)
      : horizon_(horizon), model_(program.model), pool_(model_.expressions), clock_(program) {}

  Formula rewrite(const Formula& formula, double latest_start) {
    if (!formula->is_temporal) return formula;
    const double end = end_of_operator(formula, latest_start, horizon_);
    std::vector<Formula> operands;
    for (const Formula& operand : formula->operands) operands.push_back(rewrite(operand, end));
    const Window& window = formula->window;
    if (!is_unbounded_operator(formula))
      return Formula({.kind = formula->kind, .operands = std::move(operands), .window = window});
    const Formula goes_on(
        {.kind = Formula::Kind::Atom, .condition = pool_.negation(is_over(end)), .is_before_horizon = true});
    return until(operands[0] && goes_on, operands[1], {window.earliest});
  }

 private:
  ir::ExprId is_over(double end) {
    const ir::ExprId over = clock_.has_reached(end > ir::max_int ? ir::infinity : end);
    // A tick that faults is incomplete, so it does not count as the operator's last step.
    const std::optional<ir::VarId> fault = model_.fault();
    return fault ? pool_.both(over, pool_.negation(model_.read(*fault))) : over;
  }

  std::uint32_t horizon_;
  ir::Model& model_;
  ir::ExprPool& pool_;
  ClockExpressions clock_;
};

}  // namespace

RelevantSteps relevant_steps(const Formula& formula, std::uint32_t horizon) {
  return relevant_steps_from(formula, 0, horizon);
}

RelevantSteps relevant_steps(const Query& query, std::uint32_t horizon) {
  const auto up_to = [&](double bound) {
    return bound == ir::infinity ? RelevantSteps{1.0 * horizon, true} : RelevantSteps{bound};
  };
  return match(
      query.subject,
      [&](const Formula& formula) {
        const RelevantSteps relevant = relevant_steps(formula, horizon);
        const bool is_bounded_by_reward = std::ranges::any_of(
            query.reward_bounds, [](const RewardBound& bound) { return bound.upper.has_value(); });
        return relevant.is_truncated && is_bounded_by_reward ? RelevantSteps{ir::infinity} : relevant;
      },
      [&](const RunMeasure& measure) { return up_to(measure.steps); },
      [&](const RewardQuery& reward) {
        if (const auto* cumulative = std::get_if<CumulativeReward>(&reward.kind))
          return up_to(cumulative->time);
        const auto* instant = std::get_if<InstantaneousReward>(&reward.kind);
        return up_to(instant != nullptr ? instant->time : ir::infinity);
      },
      [&](const StateExpression&) { return up_to(0); }, [&](const Filter&) { return up_to(0); });
}

Formula truncate_at_horizon(const Formula& formula, std::uint32_t horizon, ir::Program& program) {
  return HorizonRewriter(horizon, program).rewrite(formula, 0);
}

std::optional<Formula> with_horizon_as_bound(const Formula& formula, std::uint32_t horizon) {
  if (!relevant_steps(formula, horizon).is_truncated) return formula;
  Formula::Node node{.kind = formula->kind, .window = formula->window};
  const bool is_operator = node.kind == Formula::Kind::Until || node.kind == Formula::Kind::Next;
  for (const Formula& operand : formula->operands) {
    const std::optional<Formula> bounded = with_horizon_as_bound(operand, horizon);
    if (!bounded || (is_operator && relevant_steps(operand, horizon).is_truncated)) return std::nullopt;
    node.operands.push_back(*bounded);
  }
  if (is_operator) node.window.latest = end_of_operator(formula, 0, horizon);
  return Formula(std::move(node));
}

}  // namespace assay::logic
