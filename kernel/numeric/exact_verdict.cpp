// Chooses the exact method for a query. The limit on its work is its own, so that a verdict does not depend
// on the turn in which it is found.

#include "kernel/numeric/exact_verdict.h"

#include <cmath>

#include "kernel/numeric/query_checker.h"
#include "kernel/numeric/rational_exploration.h"
#include "kernel/numeric/rational_solving.h"
#include "kernel/numeric/short_numbers.h"

namespace assay::numeric {
namespace {

using logic::Formula;
using rational::GivesUp;
using rational::Rational;
using rational::require;
using rational::WorkLimit;

Rational optimum_of(const rational::Objective& objective, bool is_probability, const ir::Model& model,
                    bool is_maximum, WorkLimit& work) {
  auto [matrix, payoffs] = explore(model, objective, work);
  if (objective.max_steps < infinity)
    return optimum_within(objective.max_steps, std::move(matrix), std::move(payoffs), is_maximum, work);
  return unbounded_optimum(is_probability, std::move(matrix), std::move(payoffs), is_maximum, work);
}

Rational probability_of(const Formula& formula, ir::Model& model, bool is_maximum, WorkLimit& work) {
  if (formula->kind == Formula::Kind::Not)
    return 1 - probability_of(formula->operands[0], model, !is_maximum, work);
  ir::ExprPool& pool = model.expressions;
  const bool is_next = formula->kind == Formula::Kind::Next;
  const logic::Window& window = formula->window;
  require((is_next || formula->kind == Formula::Kind::Until) && !formula->operands.front()->is_temporal &&
          !formula->operands.back()->is_temporal && window.earliest == 0 &&
          (window.latest == infinity || model.time() == ir::Time::Discrete));
  const ir::ExprId goal = condition_of(pool, formula->operands.back());
  const ir::ExprId ends = is_next
                              ? pool.boolean(false)
                              : pool.either(goal, pool.negation(condition_of(pool, formula->operands[0])));
  const double steps = is_next ? 1 : window.latest;
  return optimum_of({{}, ends, goal, steps}, true, model, is_maximum, work);
}

Rational expectation_of(const logic::RewardQuery& query, ir::Model& model, bool is_maximum, WorkLimit& work) {
  const ir::ExprId never = model.expressions.boolean(false);
  if (const auto* const reach = std::get_if<logic::ReachabilityReward>(&query.kind))
    return optimum_of({query.items, reach->goal, never, infinity}, false, model, is_maximum, work);
  const auto* const cumulative = std::get_if<logic::CumulativeReward>(&query.kind);
  if (cumulative == nullptr || model.time() != ir::Time::Discrete) throw GivesUp();
  return optimum_of({query.items, never, never, cumulative->time}, false, model, is_maximum, work);
}

bool is_supported(const ir::Model& model, const Question& question) {
  const logic::Query& query = question.query;
  return !question.horizon && !needs_solver(query) && query.reward_bounds.empty() &&
         query.history.advance.empty() && rational::can_explore(model);
}

/// Such a query may need far fewer states than the engine has explored in its effort to decide it.
bool has_bounded_depth(const logic::Query& query) {
  const auto* const formula = std::get_if<Formula>(&query.subject);
  return time_bound_of(query) < infinity || (formula != nullptr && (*formula)->kind == Formula::Kind::Next);
}

/// The value is not negative, and GMP rounds towards 0.
Bounds doubles_around(const Rational& value) {
  const double lower = value.get_d();
  return {lower, value == lower ? lower : std::nextafter(lower, infinity)};
}

}  // namespace

bool is_tie(const Question& question, const Solution& solution) {
  return question.query.threshold && solution.is_final && !solution.holds;
}

bool may_have_exact_verdict(const ir::Model& model, const Question& question, const Solution& solution) {
  const bool is_small =
      static_cast<double>(solution.transitions) * rational::work_per_transition < WorkLimit::limit;
  return is_supported(model, question) && (is_small || has_bounded_depth(question.query));
}

std::optional<ExactVerdict> exact_verdict(const ir::Model& model, const Question& question) try {
  const logic::Query& query = question.query;
  if (!query.threshold || !is_supported(model, question) || !has_only_short_fractions(model.expressions))
    return std::nullopt;
  ir::Model copy = model;
  WorkLimit work;
  const bool is_maximum = question.optimum != Optimum::Minimum;
  const auto* const formula = std::get_if<Formula>(&query.subject);
  const Rational value = formula != nullptr ? probability_of(*formula, copy, is_maximum, work)
                                            : expectation_of(std::get<logic::RewardQuery>(query.subject),
                                                             copy, is_maximum, work);
  Threshold on_difference = *query.threshold;
  const int difference = cmp(value, rational::recover(std::exchange(on_difference.bound, 0)));
  return ExactVerdict{on_difference.is_satisfied_by(difference), doubles_around(value)};
} catch (const GivesUp&) {
  return std::nullopt;
} catch (const ir::EvaluationError&) {
  return std::nullopt;
}

}  // namespace assay::numeric
