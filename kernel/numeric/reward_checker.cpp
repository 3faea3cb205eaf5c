// Computes an expected reward or a long-run average in each state. There is one `operator()` for each kind of
// logic::RewardQuery. A terminal state is one where the computation ends: a goal, or a state without rows,
// after which any reward may follow.

#include "kernel/numeric/algorithms/long_run.h"
#include "kernel/numeric/algorithms/total_reward.h"
#include "kernel/numeric/algorithms/transient.h"
#include "kernel/numeric/ltl_product.h"
#include "kernel/numeric/query_checker.h"

namespace assay::numeric {
namespace {

constexpr Bounds any_reward{0, infinity};
constexpr const char* invalid_reward = "a reward must be finite and not negative, but one of these is not";

class RewardChecker {
 public:
  RewardChecker(const std::vector<logic::RewardItem>& items, const CheckContext& context)
      : items_(items),
        context_(context),
        explored_(context.checker.explored()),
        matrix_(context.checker.matrix()),
        budget_(context.checker.budget()),
        rewards_(explored_.rewards_of(items)),
        is_terminal_(budget_.vector<std::uint8_t>()) {
    for (const StateId state : matrix_.states()) is_terminal_.push_back(matrix_.rows(state).empty() ? 1 : 0);
  }

  StateValues operator()(const logic::ReachabilityReward& reach) {
    Vector<Bounds> values = end_at(reach.goal, budget_.vector<Bounds>(matrix_.state_count()));
    return accumulate({matrix_, is_terminal_, valid_rewards(), until_terminal()}, std::move(values));
  }

  StateValues operator()(const logic::RewardAtGoal& at_goal) {
    return accumulate({matrix_, is_terminal_, {}, until_terminal()}, end_at(at_goal.goal, state_rewards()));
  }

  StateValues operator()(const logic::TotalReward&) {
    Vector<Bounds> values = budget_.vector<Bounds>();
    for (const std::uint8_t is_terminal : is_terminal_)
      values.push_back(is_terminal != 0 ? any_reward : Bounds{});
    return accumulate({matrix_, is_terminal_, valid_rewards(), {context_.is_maximum}}, std::move(values));
  }

  StateValues operator()(const logic::CoSafeReward& co_safe) {
    using enum LtlProduct::Outcome;
    const std::span<const double> model_rewards = valid_rewards();
    const LtlProduct product = make_product(co_safe.formula, context_);
    Vector<double> rewards = budget_.vector<double>();
    for (const RowId row : product.model_rows) rewards.push_back(model_rewards[row]);
    Membership is_terminal = budget_.vector<std::uint8_t>();
    Vector<Bounds> values = budget_.vector<Bounds>();
    for (const LtlProduct::Outcome outcome : product.outcomes) {
      is_terminal.push_back(outcome != Open ? 1 : 0);
      values.push_back(outcome == Unknown ? any_reward : Bounds::exactly(outcome == Violated ? infinity : 0));
    }
    const StateValues nodes =
        accumulate({product.matrix, is_terminal, rewards, until_terminal()}, std::move(values));
    return {product.values_of_sources(nodes.bounds, context_), nodes.has_exact_extremes};
  }

  StateValues operator()(const logic::CumulativeReward& cumulative) {
    return {reward_up_to_time(timed_model(valid_rewards()), cumulative.time, max_rate(true), context_.focus(),
                              budget_)};
  }

  StateValues operator()(const logic::InstantaneousReward& instant) {
    Vector<Bounds> payoffs = state_rewards();
    for (const StateId state : matrix_.states()) {
      if (is_terminal_[state] != 0) {
        payoffs[state] = {0, max_rate(false)};
      } else {
        require_valid(payoffs[state].lower, state);
      }
    }
    return {payoff_at_time(timed_model({}), payoffs, instant.time, context_.focus(), budget_)};
  }

  StateValues operator()(const logic::LongRunAverage& average) {
    if (std::ranges::count(is_terminal_, 1) > 0)
      return {budget_.vector<Bounds>(is_terminal_.size(), {0, max_rate(true)})};
    TimedModel model = timed_model(valid_rewards());
    model.is_probability = average.is_probability;
    return {long_run_average(model, budget_), true};
  }

 private:
  Objective until_terminal() const { return {context_.is_maximum, Divergence::IsInfinite}; }
  TimedModel timed_model(std::span<const double> rewards) const {
    return {matrix_, explored_.space().exit_rates(), is_terminal_, rewards, context_.is_maximum};
  }

  void require_valid(double reward, StateId state) const {
    constexpr double max_reward = 1e100;
    if (reward < 0 || !std::isfinite(reward))
      throw InputError({explored_.space().in_state({items_.front().span, invalid_reward}, state)});
    if (reward > max_reward) throw Unsupported("it has a reward above 1e100");
  }

  std::span<const double> valid_rewards() const {
    for (const StateId state : matrix_.states()) {
      if (is_terminal_[state] != 0) continue;
      for (const RowId row : matrix_.rows(state)) require_valid(rewards_[row], state);
    }
    return rewards_;
  }

  Vector<Bounds> state_rewards() const {
    ir::ExprPool& pool = explored_.model().expressions;
    std::vector<ir::ExprId> terms;
    for (const logic::RewardItem& item : items_ | std::views::filter(is_state_reward))
      terms.push_back(pool.select(item.guard, item.value, pool.real(0)));
    return context_.checker.evaluate(pool.sum_of(terms));
  }

  /// The most that any state can earn in a unit of time, by the ranges of the variables.
  double max_rate(bool includes_transitions) const {
    const ir::Model& model = explored_.model();
    double rate = 0;
    for (const logic::RewardItem& item : items_) {
      if (!is_state_reward(item) && !includes_transitions) continue;
      if (!is_state_reward(item) && model.time() == ir::Time::Continuous) return infinity;
      rate += std::max(0.0, model.expressions[item.value].range.high);
    }
    return rate;
  }

  /// Makes the goal states terminal, with their payoffs as their values.
  Vector<Bounds> end_at(ir::ExprId goal, Vector<Bounds> payoffs) {
    const Vector<Bounds> is_goal = context_.checker.evaluate(goal);
    for (const StateId state : matrix_.states()) {
      if (is_goal[state].upper == 1) is_terminal_[state] = 1;
      if (is_goal[state].lower == 1) {
        require_valid(payoffs[state].lower, state);
      } else {
        payoffs[state] = is_terminal_[state] != 0 ? any_reward : Bounds{};
      }
    }
    return payoffs;
  }

  /// A terminal value must be finite or exactly infinite. So where some are not known, the worst and the best
  /// case are two problems.
  StateValues accumulate(const TotalRewardProblem& problem, Vector<Bounds> values) const {
    if (std::ranges::count(values, any_reward) == 0) {
      solve(problem, values, budget_);
      return {std::move(values), true};
    }
    Vector<Bounds> highest(values, &budget_.memory());
    std::ranges::replace(values, any_reward, Bounds{});
    std::ranges::replace(highest, any_reward, Bounds::exactly(infinity));
    solve(problem, values, budget_);
    solve(problem, highest, budget_);
    for (std::size_t state = 0; state < values.size(); ++state) values[state].upper = highest[state].upper;
    return {std::move(values)};
  }

  const std::vector<logic::RewardItem>& items_;
  const CheckContext& context_;
  ExploredModel& explored_;
  const SparseMatrix& matrix_;
  Budget& budget_;
  std::span<const double> rewards_;
  Membership is_terminal_;
};

}  // namespace

StateValues check_reward(const logic::RewardQuery& query, const CheckContext& context) {
  return std::visit(RewardChecker(query.items, context), query.kind);
}

}  // namespace assay::numeric
