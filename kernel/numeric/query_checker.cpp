#include "kernel/numeric/query_checker.h"

#include "kernel/ir/interval_evaluator.h"
#include "kernel/numeric/rounding_margin.h"
#include "kernel/support/errors.h"
#include "kernel/support/match.h"

namespace assay::numeric {

std::optional<bool> verdict_on(const Threshold& threshold, Bounds value, bool has_exact_extremes,
                               bool is_probability) {
  if (has_exact_extremes && threshold.bound == 0 && value.upper > 0) value.lower = value.upper;
  if (has_exact_extremes && is_probability && threshold.bound == 1 && value.lower < 1)
    value.upper = value.lower;
  const bool holds = threshold.is_satisfied_by(value.lower);
  return holds == threshold.is_satisfied_by(value.upper) ? std::optional(holds) : std::nullopt;
}

bool is_probability(const logic::Query& query) {
  return std::holds_alternative<logic::Formula>(query.subject) ||
         (query.long_run() != nullptr && query.long_run()->is_probability);
}

StateValues QueryChecker::check(const logic::Query& query, Optimum optimum, const Span& span,
                                std::span<const StateId> sources) {
  for (const logic::Subquery& subquery : query.subqueries) check_subquery(subquery);
  const bool is_about_runs = std::holds_alternative<logic::Formula>(query.subject) ||
                             std::holds_alternative<logic::RewardQuery>(query.subject);
  if (is_about_runs && optimum == Optimum::None && matrix().has_choices())
    throw Unsupported("its model has choices, and it asks for no minimum or maximum");
  const CheckContext context{*this, optimum != Optimum::Minimum, span, sources,
                             query.reward_bounds.empty() ? nullptr : query.reward_bounds.data()};
  return match(
      query.subject, [&](const logic::Formula& formula) { return check_formula(formula, context); },
      [&](const logic::RewardQuery& reward) { return check_reward(reward, context); },
      [&](const logic::RunMeasure&) -> StateValues { unreachable(); },
      [&](const logic::StateExpression& expression) { return StateValues{evaluate(expression.value)}; },
      [&](const logic::Filter& filter) { return check_filter(filter, context, listing_); });
}

void QueryChecker::check_subquery(const logic::Subquery& subquery) {
  if (subquery_values_.contains(subquery.variable)) return;
  Vector<StateId> all = budget_.vector<StateId>();
  std::ranges::copy(matrix().states(), std::back_inserter(all));
  auto [values, has_exact_extremes] = check(subquery.query, subquery.optimum, subquery.span, all);
  if (const std::optional<Threshold>& threshold = subquery.query.threshold) {
    const RoundingMargin margin(explored_.model().expressions, subquery.query);
    for (Bounds& value : values) {
      const std::optional<bool> holds =
          verdict_on(*threshold, margin.widen(value), has_exact_extremes, is_probability(subquery.query));
      value = {holds == true ? 1.0 : 0.0, holds == false ? 0.0 : 1.0};
    }
  }
  subquery_values_.emplace(subquery.variable, std::move(values));
}

Vector<Bounds> QueryChecker::evaluate(const logic::Formula& condition) {
  return evaluate(condition_of(explored_.model().expressions, condition));
}

Vector<Bounds> QueryChecker::evaluate(ir::ExprId expression) {
  const ir::ExprPool& pool = explored_.model().expressions;
  std::vector<ir::VarId> read = pool.variables_read({expression});
  std::erase_if(read, [&](ir::VarId id) { return !subquery_values_.contains(id); });
  if (!read.empty()) return evaluate_with_subqueries(expression, read);
  const Bounds anything =
      pool[expression].type == ir::Type::Bool ? Bounds{0, 1} : Bounds{-infinity, infinity};
  Vector<Bounds> values = budget_.vector<Bounds>(matrix().state_count());
  explored_.space().evaluate(expression, 0, [&](StateId state, std::span<const double> batch) {
    for (const double value : batch) values[state++] = std::isnan(value) ? anything : Bounds::exactly(value);
  });
  return values;
}

/// Uses interval arithmetic in the states where some subquery's value is not a point.
Vector<Bounds> QueryChecker::evaluate_with_subqueries(ir::ExprId expression,
                                                      const std::vector<ir::VarId>& read) {
  const ir::Model& model = explored_.model();
  const ir::Expr& expr = model.expressions[expression];
  if (std::holds_alternative<ir::Read>(expr.node))
    return {subquery_values_.at(read.front()), &budget_.memory()};
  const Bounds anything = expr.type == ir::Type::Bool ? Bounds{0, 1} : Bounds{-infinity, infinity};
  ir::IntervalEvaluator intervals(model.expressions, {expression});
  ir::State valuation = model.initial_state();
  ir::IntervalBox box(valuation.size());
  Vector<Bounds> values = budget_.vector<Bounds>();
  for (const StateId state : matrix().states()) {
    budget_.spend(work_per_edge * static_cast<Work>(valuation.size() + intervals.size()));
    explored_.space().load(state, valuation);
    std::ranges::transform(valuation, box.begin(), ir::Range::exactly);
    for (const ir::VarId id : read) {
      const auto [lower, upper] = subquery_values_.at(id)[state];
      valuation[index(id)] = lower;
      box[index(id)] = {lower, upper};
    }
    try {
      if (std::ranges::all_of(read, [&](ir::VarId id) { return box[index(id)].is_point(); })) {
        const double value = ir::evaluate(model.expressions, expression, valuation);
        values.push_back(std::isnan(value) ? anything : Bounds::exactly(value));
        continue;
      }
      intervals.evaluate(box);
      const ir::Range& range = intervals[expression];
      values.push_back(range.may_fail ? anything : Bounds{range.low, range.high});
    } catch (const ir::EvaluationError&) {
      values.push_back(anything);
    }
  }
  return values;
}

}  // namespace assay::numeric
