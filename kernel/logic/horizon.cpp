#include "kernel/logic/horizon.h"

#include <algorithm>

#include "kernel/base/match.h"
#include "kernel/logic/clock_terms.h"

namespace assay::logic {
namespace {

bool is_unbounded_operator(const Formula& formula) {
  return formula->kind == Formula::Kind::Until && formula->window.latest == ir::infinity;
}

/// The last step at which the top operator of a formula that starts by `latest_start` reads an operand.
double end_of_operator(const Formula& formula, double latest_start, double horizon) {
  const Window& window = formula->window;
  if (is_unbounded_operator(formula))
    return std::max(horizon, latest_start + window.earliest + window.implied_bound);
  if (formula->kind == Formula::Kind::Until) return latest_start + window.latest;
  return latest_start + (formula->kind == Formula::Kind::Next ? 1 : 0);
}

/// An implied bound is a deadline for the operands too, so theirs do not add to it.
double latest_start_of_operands(const Formula& formula, double latest_start, double horizon) {
  return formula->window.implied_bound > 0 ? latest_start : end_of_operator(formula, latest_start, horizon);
}

JudgedSteps judged_from(const Formula& formula, double latest_start, double horizon) {
  JudgedSteps judged{end_of_operator(formula, latest_start, horizon), is_unbounded_operator(formula)};
  for (const Formula& operand : formula->operands) {
    const JudgedSteps inner =
        judged_from(operand, latest_start_of_operands(formula, latest_start, horizon), horizon);
    judged = {std::max(judged.last, inner.last), judged.is_cut || inner.is_cut};
  }
  return judged;
}

/// Turns each unbounded `a U b` into `(a && !over) U b`, where `over` holds at the step that ends it.
class HorizonRewriter {
 public:
  HorizonRewriter(std::uint32_t horizon, ir::Program& program)
      : horizon_(horizon), model_(program.model), pool_(model_.expressions), clock_(program) {}

  Formula rewrite(const Formula& formula, double latest_start) {
    if (!formula->is_temporal) return formula;
    std::vector<Formula> operands;
    for (const Formula& operand : formula->operands)
      operands.push_back(rewrite(operand, latest_start_of_operands(formula, latest_start, horizon_)));
    const Window& window = formula->window;
    if (!is_unbounded_operator(formula))
      return Formula({.kind = formula->kind, .operands = std::move(operands), .window = window});

    const Formula goes_on = operands[0] && !atom(is_over(formula, latest_start));
    if (window.earliest == 0 || latest_start + window.earliest <= horizon_)
      return until(goes_on, operands[1], {window.earliest});
    // The start of a window is a written bound, so the wait for it is not cut.
    return until(operands[0], until(goes_on, operands[1]), {window.earliest, window.earliest});
  }

 private:
  ir::ExprId is_over(const Formula& formula, double latest_start) {
    const double end = end_of_operator(formula, latest_start, horizon_);
    ir::ExprId over = clock_.has_reached(end > ir::max_int ? ir::infinity : end);
    if (end > horizon_ && formula->window.implied_bound == 0)
      over = pool_.either(over, clock_.is_within({1.0 * horizon_, 1.0 * horizon_}));
    // A tick that faults has not been completed, so it cannot be the one that ends a wait.
    return model_.script ? pool_.both(over, pool_.negation(model_.read(model_.script->fault))) : over;
  }

  std::uint32_t horizon_;
  ir::Model& model_;
  ir::ExprPool& pool_;
  ClockTerms clock_;
};

}  // namespace

JudgedSteps judged_steps(const Formula& formula, std::uint32_t horizon) {
  return judged_from(formula, 0, horizon);
}

JudgedSteps judged_steps(const Query& query, std::uint32_t horizon) {
  const auto up_to = [&](double bound) {
    return bound == ir::infinity ? JudgedSteps{1.0 * horizon, true} : JudgedSteps{bound};
  };
  return match(
      query.subject,
      [&](const Formula& formula) {
        const JudgedSteps judged = judged_steps(formula, horizon);
        const bool is_bounded_by_reward = std::ranges::any_of(
            query.reward_bounds, [](const RewardBound& bound) { return bound.upper.has_value(); });
        return judged.is_cut && is_bounded_by_reward ? JudgedSteps{ir::infinity} : judged;
      },
      [&](const Measure& measure) { return up_to(measure.steps); },
      [&](const RewardQuery& reward) {
        if (const auto* cumulative = std::get_if<Cumulative>(&reward.extent)) return up_to(cumulative->time);
        const auto* instant = std::get_if<Instant>(&reward.extent);
        return up_to(instant != nullptr ? instant->time : ir::infinity);
      });
}

Formula cut_at_horizon(const Formula& formula, std::uint32_t horizon, ir::Program& program) {
  return HorizonRewriter(horizon, program).rewrite(formula, 0);
}

}  // namespace assay::logic
