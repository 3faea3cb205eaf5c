// Computes the probability of a path formula in each state.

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

/// `stay U goal` within a window has two phases. Before the window opens, the run only has to stay.
class UntilChecker {
 public:
  UntilChecker(const logic::SimplePath& path, const CheckContext& context)
      : context_(context),
        window_(path.window),
        matrix_(context.checker.matrix()),
        budget_(context.checker.budget()),
        stay_(context.checker.evaluate(path.stay)),
        values_(context.checker.evaluate(path.goal)),
        is_terminal_(budget_.vector<std::uint8_t>(matrix_.state_count())) {}

  StateValues check() && {
    reach_within(window_.latest - window_.earliest);
    if (window_.earliest > 0) stay_until_window();
    return {std::move(values_), has_exact_extremes_};
  }

 private:
  TimedModel timed_model() const {
    return {matrix_, context_.checker.explored().space().exit_rates(), is_terminal_, {}, context_.is_maximum, true};
  }
  bool goes_on(StateId state) const { return stay_[state].lower == 1 && !matrix_.rows(state).empty(); }

  void reach_within(double time) {
    for (const StateId state : matrix_.states()) {
      Bounds& value = values_[state];
      if (value.upper == 0 && goes_on(state)) continue;
      is_terminal_[state] = 1;
      if (value.lower == 0 && stay_[state].upper == 1) value = unknown;
      has_exact_extremes_ = has_exact_extremes_ && value.is_point();
    }
    if (time == infinity) {
      solve({matrix_, is_terminal_, {}, {context_.is_maximum, Divergence::KeepsRewards, true}}, values_, budget_);
      return;
    }
    const TimedModel model = timed_model();
    has_exact_extremes_ = has_exact_extremes_ && !model.has_immediate_states();
    values_ = payoff_at_time(model, values_, time, window_.earliest > 0 ? no_state : context_.focus(), budget_);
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
      values_[state] = {0, stay_[state].upper};
      has_exact_extremes_ = has_exact_extremes_ && values_[state].is_point();
    }
    has_exact_extremes_ = has_exact_extremes_ && !timed_model().is_continuous();
    values_ = payoff_at_time(timed_model(), values_, time, context_.focus(), budget_);
  }

  const CheckContext& context_;
  logic::Window window_;
  const SparseMatrix& matrix_;
  Budget& budget_;
  Vector<Bounds> stay_, values_;
  Membership is_terminal_;
  bool has_exact_extremes_ = true;
};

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
  solve({product.matrix, is_terminal, {}, {context.is_maximum, Divergence::KeepsRewards, true}}, node_values, budget);
  return {product.values_of_sources(node_values, context),
          std::ranges::count(product.outcomes, LtlProduct::Outcome::Unknown) == 0};
}

}  // namespace

StateValues check_formula(const Formula& formula, const CheckContext& context) {
  if (!formula->is_temporal) return {context.checker.evaluate(formula)};
  if (const std::optional<logic::SimplePath> path = as_simple_path(formula)) {
    return path->is_negated ? complement(UntilChecker(*path, opposite(context)).check())
                            : UntilChecker(*path, context).check();
  }
  if (is_co_safe(formula)) return check_by_product(formula, context);
  // The jump of the automaton is a choice that must favour the formula, so only a maximum can be computed with it.
  if (is_co_safe(!formula) || (!context.is_maximum && context.checker.matrix().has_choices()))
    return complement(check_by_product(!formula, opposite(context)));
  return check_by_product(formula, context.is_maximum ? context : opposite(context));
}

}  // namespace assay::numeric
