// Computes the probability of a path formula in each state. A single until, which covers F and G, is solved
// on the matrix of the model. Any other formula is solved on the product with an automaton (see
// ltl_product.h). A state that has not been expanded may lead anywhere, so an open formula has the bounds [0,
// 1] there.

#include "kernel/numeric/algorithms/cost_bounded.h"
#include "kernel/numeric/algorithms/graph_analysis.h"
#include "kernel/numeric/algorithms/total_reward.h"
#include "kernel/numeric/algorithms/transient.h"
#include "kernel/numeric/ltl_product.h"
#include "kernel/numeric/query_checker.h"

namespace assay::numeric {
namespace {

using logic::Formula;

constexpr Bounds unknown{0, 1};

StateValues complement(StateValues values) {
  for (Bounds& value : values.bounds) value = complement(value);
  return values;
}

CheckContext opposite(CheckContext context) {
  context.is_maximum = !context.is_maximum;
  return context;
}

/// Computes the probability of `stay U goal` within a window, or directly that of its negation. There are two
/// phases. Before the window opens, the run only has to stay.
class UntilChecker {
 public:
  UntilChecker(const logic::SimplePath& path, bool is_negated, const CheckContext& context)
      : context_(context),
        window_(path.window),
        is_negated_(is_negated),
        matrix_(context.checker.matrix()),
        budget_(context.checker.budget()),
        stay_(context.checker.evaluate(path.stay)),
        values_(context.checker.evaluate(path.goal)),
        is_terminal_(budget_.vector<std::uint8_t>(matrix_.state_count())) {}

  StateValues check() && {
    find_terminal_states();
    if (context_.cost_bound != nullptr) {
      reach_within_cost(*context_.cost_bound);
    } else if (window_.latest == infinity) {
      reach();
    } else {
      reach_within(window_.latest - window_.earliest);
    }
    if (window_.earliest > 0) stay_until_window();
    return {std::move(values_), has_exact_extremes_};
  }

 private:
  TimedModel timed_model() const {
    return {matrix_, context_.checker.explored().space().exit_rates(), is_terminal_, {}, context_.is_maximum,
            true};
  }
  bool goes_on(StateId state) const { return stay_[state].lower == 1 && !matrix_.rows(state).empty(); }
  Bounds signed_value(const Bounds& of_until) const { return is_negated_ ? complement(of_until) : of_until; }

  void find_terminal_states() {
    Membership may_succeed = budget_.vector<std::uint8_t>();
    for (const StateId state : matrix_.states()) {
      Bounds& value = values_[state];
      is_terminal_[state] = value.upper == 0 && goes_on(state) ? 0 : 1;
      if (is_terminal_[state] != 0 && value.lower == 0 && stay_[state].upper == 1) value = unknown;
      has_exact_extremes_ = has_exact_extremes_ && value.is_point();
      may_succeed.push_back(value.upper > 0 ? 1 : 0);
      value = signed_value(value);
    }
    // Solving an unbounded until finds the states without a chance by itself.
    if (window_.latest == infinity && !is_negated_) return;
    const Membership has_chance = states_with_a_chance({matrix_, is_terminal_}, may_succeed,
                                                       context_.is_maximum != is_negated_, budget_);
    for (const StateId state : matrix_.states()) {
      if (has_chance[state] == 0) is_terminal_[state] = 1;
    }
  }

  /// A run that never ends satisfies the negation. For its minimum, that is never better than leaving.
  void reach() {
    const Divergence divergence =
        is_negated_ && !context_.is_maximum ? Divergence::IsInfinite : Divergence::KeepsRewards;
    solve({matrix_, is_terminal_, {}, {context_.is_maximum, divergence, true}}, values_, budget_);
  }

  void reach_within(double time) {
    const TimedModel model = timed_model();
    has_exact_extremes_ = has_exact_extremes_ && !model.has_immediate_states();
    values_ =
        payoff_at_time(model, values_, time, window_.earliest > 0 ? no_state : context_.focus(), budget_);
  }

  void reach_within_cost(const logic::RewardBound& bound) {
    ExploredModel& explored = context_.checker.explored();
    if (explored.space().has_uneven_rewards()) throw Unsupported("its costs depend on chance");
    const double max_cost = bound.upper->is_strict ? std::ceil(bound.upper->bound) - 1 : bound.upper->bound;
    has_exact_extremes_ = false;
    values_ = payoff_within_cost(matrix_, is_terminal_, explored.rewards_of(bound.items), values_, max_cost,
                                 context_.is_maximum, budget_);
  }

  void stay_until_window() {
    for (const StateId state : matrix_.states()) is_terminal_[state] = goes_on(state) ? 0 : 1;
    double time = window_.earliest;
    // In discrete time, the run need not stay in the step at which the window opens.
    if (!timed_model().is_continuous()) {
      values_ = payoff_at_time(timed_model(), values_, 1, no_state, budget_);
      --time;
    }
    for (const StateId state : matrix_.states()) {
      if (is_terminal_[state] == 0) continue;
      values_[state] = signed_value({0, stay_[state].upper});
      has_exact_extremes_ = has_exact_extremes_ && values_[state].is_point();
    }
    has_exact_extremes_ = has_exact_extremes_ && !timed_model().is_continuous();
    values_ = payoff_at_time(timed_model(), values_, time, context_.focus(), budget_);
  }

  const CheckContext& context_;
  logic::Window window_;
  bool is_negated_;
  const SparseMatrix& matrix_;
  Budget& budget_;
  Vector<Bounds> stay_, values_;
  Membership is_terminal_;
  bool has_exact_extremes_ = true;
};

/// Errors are relative to what is computed. So a negation near 1 is best computed as a complement, and one
/// near 0 directly.
StateValues check_negated_until(const logic::SimplePath& path, const CheckContext& context) {
  StateValues values = complement(UntilChecker(path, false, opposite(context)).check());
  const auto is_small = [&](StateId state) {
    return values.bounds[state].upper < 0.1 && !values.bounds[state].is_point();
  };
  if (context.cost_bound != nullptr || std::ranges::none_of(context.sources, is_small)) return values;
  const StateValues direct = UntilChecker(path, true, context).check();
  for (const StateId state : context.sources)
    values.bounds[state] = intersection(values.bounds[state], direct.bounds[state]);
  return values;
}

StateValues check_by_product(const Formula& formula, const CheckContext& context) {
  Budget& budget = context.checker.budget();
  const LtlProduct product = make_product(formula, context);
  Membership is_terminal = budget.vector<std::uint8_t>();
  Vector<Bounds> node_values = budget.vector<Bounds>();
  for (const LtlProduct::Outcome outcome : product.outcomes) {
    is_terminal.push_back(outcome != LtlProduct::Outcome::Open ? 1 : 0);
    node_values.push_back(outcome == LtlProduct::Outcome::Unknown
                              ? unknown
                              : Bounds::exactly(outcome == LtlProduct::Outcome::Satisfied ? 1 : 0));
  }
  solve({product.matrix, is_terminal, {}, {context.is_maximum, Divergence::KeepsRewards, true}}, node_values,
        budget);
  return {product.values_of_sources(node_values, context),
          std::ranges::count(product.outcomes, LtlProduct::Outcome::Unknown) == 0};
}

}  // namespace

StateValues check_formula(const Formula& formula, const CheckContext& context) {
  if (!formula->is_temporal) return {context.checker.evaluate(formula)};
  if (const std::optional<logic::SimplePath> path = as_simple_path(formula)) {
    return path->is_negated ? check_negated_until(*path, context)
                            : UntilChecker(*path, false, context).check();
  }
  if (is_co_safe(formula)) return check_by_product(formula, context);
  // The jump of the automaton is a choice that must favour the formula, so only a maximum can be computed
  // with it.
  if (is_co_safe(!formula) || (!context.is_maximum && context.checker.matrix().has_choices()))
    return complement(check_by_product(!formula, opposite(context)));
  return check_by_product(formula, context.is_maximum ? context : opposite(context));
}

}  // namespace assay::numeric
