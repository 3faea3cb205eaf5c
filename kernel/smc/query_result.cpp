#include "kernel/smc/query_result.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernel/ir/interval_evaluator.h"
#include "kernel/support/errors.h"

namespace assay::smc {
namespace {

using stats::Interval;

/// Our interval arithmetic treats an infinite endpoint as "any value", so this number replaces infinity.
constexpr double infinity_substitute = 1e150;

QueryResult sampled_result(const QueryState& query_state) {
  const stats::SamplingPlan& plan = query_state.plan;
  QueryResult result{
      .estimate = query_state.estimate(),
      .is_boolean = plan.quantity.threshold.has_value(),
      .holds =
          query_state.error.empty() ? threshold_verdict(plan, query_state.tally.statistics) : std::nullopt,
      .is_complete = !query_state.is_open() && query_state.stop_reason != stats::StopReason::OutOfRuns,
      .error = query_state.error};
  result.guaranteed_bounds = guaranteed_bounds(plan.quantity, result.estimate);
  if (!result.holds) result.leans_to_hold = approximate_verdict(plan, query_state.tally.statistics);
  result.is_value_undecided = query_state.tally.runs() > 0 && std::isnan(result.estimate.value);
  result.has_value = query_state.tally.runs() > 0 && !result.is_value_undecided;
  return result;
}

/// Returns the number with the fewest digits among those that close bounds allow, or else their midpoint.
double representative_of(const numeric::Bounds& bounds) {
  if (bounds.is_point()) return bounds.lower;
  const double midpoint = (bounds.lower + bounds.upper) / 2;
  for (int digits = 1; digits < 17 && bounds.width() <= 1e-5 * bounds.magnitude(); ++digits) {
    const double rounded = std::stod(fmt::format("{:.{}g}", midpoint, digits));
    if (bounds.lower <= rounded && rounded <= bounds.upper) return rounded;
  }
  return midpoint;
}

std::string_view name_of(numeric::Exploration exploration) {
  constexpr std::array<std::string_view, 3> names{"numerical", "partial-exploration", "guided-exploration"};
  return names.at(static_cast<std::size_t>(exploration));
}

QueryResult solved_result(const QueryState& query_state, const frontends::Property& property) {
  numeric::Solution nothing_yet{.is_boolean = property.is_boolean};
  if (!property.needs_solver) nothing_yet.bounds = {0, property.is_reward ? ir::infinity : 1};
  const numeric::Solution& solution =
      query_state.solver.solution ? *query_state.solver.solution : nothing_yet;
  const Interval bounds{solution.bounds.lower, solution.bounds.upper};
  const bool has_value = solution.is_final && !property.is_boolean && solution.bounds.width() < ir::infinity;
  return {.estimate = {.value = has_value ? representative_of(solution.bounds) : NAN,
                       .bounds = bounds,
                       .guarantee = stats::Guarantee::Exact,
                       .method = name_of(solution.exploration),
                       .confidence = query_state.plan.goal.confidence},
          .has_value = has_value,
          .is_boolean = solution.is_boolean,
          .holds = solution.holds,
          .is_complete = !query_state.is_open(),
          .error = query_state.error,
          .guaranteed_bounds = bounds,
          .is_value_undecided = solution.is_final && !has_value};
}

/// What the numerical engine has found before giving up is certain, so it narrows the bounds of the runs.
/// That can give an optimum its missing side.
QueryResult narrowed(QueryResult result, const numeric::Bounds& certain) {
  const auto narrow = [&](Interval& bounds) {
    const Interval both{std::max(bounds.lower, certain.lower), std::min(bounds.upper, certain.upper)};
    bounds = both.lower <= both.upper ? both : Interval{certain.lower, certain.upper};
  };
  narrow(result.guaranteed_bounds);
  narrow(result.estimate.bounds);
  if (result.has_value)
    result.estimate.value = std::clamp(result.estimate.value, certain.lower, certain.upper);
  return result;
}

QueryResult result_of(const QueryState& query_state, const frontends::Property& property, bool has_runs) {
  const SolverState& solver = query_state.solver;
  const bool has_bounds = solver.solution && solver.solution->states > 0;
  if (!has_runs || solver.is_solved() || solver.holds_back_runs ||
      (has_bounds && query_state.tally.runs() == 0))
    return solved_result(query_state, property);
  return has_bounds ? narrowed(sampled_result(query_state), solver.solution->bounds)
                    : sampled_result(query_state);
}

/// Selects one of the three intervals of a term.
enum class IntervalKind : std::uint8_t { Reported, Approximate, Guaranteed };

Interval bounds_of(const QueryResult& term, IntervalKind kind) {
  if (term.is_boolean) {
    const std::optional<bool> holds =
        kind == IntervalKind::Approximate && !term.holds ? term.leans_to_hold : term.holds;
    return {holds == true ? 1.0 : 0.0, holds == false ? 0.0 : 1.0};
  }
  if (kind == IntervalKind::Guaranteed) return term.guaranteed_bounds;
  return kind == IntervalKind::Approximate ? term.estimate.approximate.value_or(term.estimate.bounds)
                                           : term.estimate.bounds;
}

std::optional<bool> decided_truth(const std::optional<Interval>& bounds) {
  return bounds && bounds->width() == 0 ? std::optional(bounds->lower == 1) : std::nullopt;
}

/// Evaluates a compound at one initial state, from the results of its terms.
class CompoundEvaluator {
 public:
  CompoundEvaluator(const frontends::CompoundExpression& expression, std::vector<QueryResult> terms)
      : expression_(expression), terms_(std::move(terms)) {}

  bool is_boolean() const { return pool()[expression_.value].type == ir::Type::Bool; }

  double value() const {
    ir::State state = expression_.model.initial_state();
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const QueryResult& term = terms_[i];
      if (term.is_boolean ? !term.holds : !term.has_value) return NAN;
      state[index(expression_.terms[i])] =
          term.is_boolean ? static_cast<double>(*term.holds) : term.estimate.value;
    }
    try {
      return evaluate(pool(), expression_.value, state);
    } catch (const ir::EvaluationError&) {
      return NAN;
    }
  }

  Interval bounds(IntervalKind kind) const {
    ir::IntervalBox box;
    for (const ir::Value value : expression_.model.initial_state()) box.push_back(ir::Range::exactly(value));
    bool has_infinite_bound = false;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const Interval known = bounds_of(terms_[i], kind);
      has_infinite_bound = has_infinite_bound || !std::isfinite(known.width());
      box[index(expression_.terms[i])] = {std::clamp(known.lower, -infinity_substitute, infinity_substitute),
                                          std::clamp(known.upper, -infinity_substitute, infinity_substitute)};
    }
    const ir::Range range = range_in_box(pool(), expression_.value, box);
    if (!has_infinite_bound) return {range.low, range.high};
    // An expression such as infinity - infinity is undefined, although the two substitutes cancel.
    if (!is_boolean() && std::isnan(value()) && std::ranges::all_of(terms_, &QueryResult::has_value))
      return {-ir::infinity, ir::infinity};
    // Evaluate again with a smaller substitute. An endpoint that changes with it tends to 0 or to infinity.
    for (const ir::VarId id : expression_.terms) {
      for (double* end : {&box[index(id)].low, &box[index(id)].high})
        *end = std::abs(*end) == infinity_substitute ? *end / 1e50 : *end;
    }
    const ir::Range nearer = range_in_box(pool(), expression_.value, box);
    const auto limit = [](double far, double near) {
      if (far == near) return far;
      return std::abs(far) < std::min(std::abs(near), 1e-40) ? 0 : std::copysign(ir::infinity, far - near);
    };
    return {limit(range.low, nearer.low), limit(range.high, nearer.high)};
  }

 private:
  const ir::ExprPool& pool() const { return expression_.model.expressions; }

  const frontends::CompoundExpression& expression_;
  std::vector<QueryResult> terms_;
};

/// Every filter is monotone in each of its values, so it can also be applied to lower and upper bounds.
double apply_filter(logic::FilterOperator filter, const std::vector<double>& values) {
  using enum logic::FilterOperator;
  double sum = 0;
  for (const double value : values) sum += value;
  if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) return NAN;
  switch (filter) {
    case None:
    case State:
    case Print:
    case PrintAll:
    case First: return values.front();
    case Minimum:
    case All: return std::ranges::min(values);
    case Maximum:
    case Any: return std::ranges::max(values);
    case Sum:
    case Count: return sum;
    case Mean: return sum / static_cast<double>(values.size());
  }
  unreachable();
}

}  // namespace

QueryResult QueryResultCache::compound_result(const QuerySet& query_set,
                                              const std::vector<QueryState>& query_states,
                                              std::size_t compound) try {
  const frontends::Property& property = query_set.property(compound);
  QueryResult result{.estimate = {.bounds = {-ir::infinity, ir::infinity},
                                  .guarantee = stats::Guarantee::Exact,
                                  .method = "interval-arithmetic",
                                  .confidence = query_states[compound].plan.goal.confidence,
                                  .standard_error = NAN}};
  const frontends::CompoundExpression& at_first_point =
      compounds_.at(query_set, compound % query_set.properties().size());
  const bool has_boolean_type = at_first_point.model.expressions[at_first_point.value].type == ir::Type::Bool;
  const Interval anything = has_boolean_type ? Interval{0, 1} : Interval{-ir::infinity, ir::infinity};
  result.is_boolean = has_boolean_type && property.filter != logic::FilterOperator::Count;
  bool has_approximation = false;
  std::vector<double> values;  // Indexed by initial state, as are the vectors in `ends`.
  std::map<IntervalKind, std::pair<std::vector<double>, std::vector<double>>> ends;
  for (const std::size_t instance : query_set.filter_instances(compound)) {
    std::vector<QueryResult> terms;
    bool has_begun = false;
    for (std::size_t i = 1; i <= property.term_count; ++i) {
      const QueryResult& term = terms.emplace_back(at(query_set, query_states, instance + i));
      has_begun =
          has_begun || query_states[instance + i].is_planned || query_states[instance + i].solver.solution;
      if (!term.error.empty()) return {.estimate = result.estimate, .error = term.error};
      result.is_complete = result.is_complete && term.is_complete;
      result.estimate.guarantee = std::max(result.estimate.guarantee, term.estimate.guarantee);
      has_approximation = has_approximation || term.estimate.approximate;
      result.is_value_undecided = result.is_value_undecided || term.is_undecided();
    }
    std::optional<CompoundEvaluator> evaluator;
    if (const auto* expression =
            has_begun ? &compounds_.at(query_set, instance) : compounds_.find(query_set, instance))
      evaluator.emplace(*expression, std::move(terms));
    values.push_back(evaluator ? evaluator->value() : NAN);
    for (const IntervalKind kind :
         {IntervalKind::Reported, IntervalKind::Approximate, IntervalKind::Guaranteed}) {
      const Interval bounds = evaluator ? evaluator->bounds(kind) : anything;
      ends[kind].first.push_back(bounds.lower);
      ends[kind].second.push_back(bounds.upper);
    }
  }
  const auto filtered = [&](IntervalKind kind) {
    const Interval bounds{apply_filter(property.filter, ends[kind].first),
                          apply_filter(property.filter, ends[kind].second)};
    return bounds.lower <= bounds.upper ? std::optional(bounds) : std::nullopt;
  };
  stats::Estimate& estimate = result.estimate;
  estimate.value = apply_filter(property.filter, values);
  result.guaranteed_bounds = filtered(IntervalKind::Guaranteed).value_or(result.guaranteed_bounds);
  if (result.is_boolean) {
    estimate.bounds = result.guaranteed_bounds;
    result.holds = decided_truth(result.guaranteed_bounds);
    if (!result.holds) result.leans_to_hold = decided_truth(filtered(IntervalKind::Approximate));
    return result;
  }
  estimate.bounds = filtered(IntervalKind::Reported).value_or(estimate.bounds);
  if (has_approximation) estimate.approximate = filtered(IntervalKind::Approximate);
  result.has_value = !std::isnan(estimate.value);
  result.is_value_undecided = result.is_value_undecided && !result.has_value;
  return result;
} catch (const InputError& error) {
  return {.estimate = {.bounds = {-ir::infinity, ir::infinity}}, .error = error.what()};
}

std::string QueryResult::status() const {
  if (!error.empty()) return "error";
  return is_complete ? "complete" : "interrupted";
}

std::string QueryResult::verdict() const {
  if (!is_boolean || !error.empty()) return {};
  if (!holds) return "undecided";
  return *holds ? "holds" : "violated";
}

std::string QueryResult::leaning() const {
  if (!leans_to_hold) return {};
  return *leans_to_hold ? "holds" : "violated";
}

const QueryResult& QueryResultCache::at(const QuerySet& query_set,
                                        const std::vector<QueryState>& query_states, std::size_t query) {
  results_.resize(query_states.size());
  const bool is_compound = query_set.property(query).is_compound;
  query = query_set.first_filter_instance(query);
  std::optional<QueryResult>& result = results_[query];
  if (!result)
    result = is_compound ? compound_result(query_set, query_states, query)
                         : result_of(query_states[query], query_set.property(query),
                                     query_set.stream_of(query).has_value());
  return *result;
}

void QueryResultCache::update(const QuerySet& query_set, const std::vector<QueryState>& query_states,
                              std::size_t query) {
  results_.resize(query_states.size());
  results_[query].reset();
  if (!query_states[query].is_open()) at(query_set, query_states, query);
  if (!query_set.property(query).is_term) return;
  const std::size_t compound = query_set.compound_of(query);
  results_[query_set.first_filter_instance(compound)].reset();
  try {
    compounds_.at(query_set, compound);
  } catch (const InputError&) {
    return;  // The compound's result will report the error.
  }
}

}  // namespace assay::smc
