#include "kernel/numeric/algorithms/step_operator.h"

#include "kernel/numeric/algorithms/total_reward.h"
#include "kernel/statespace/strongly_connected_components.h"

namespace assay::numeric {

StepOperator::StepOperator(const TimedModel& model, double rate_factor, Budget& budget)
    : model_(model),
      budget_(budget),
      scaled_rewards_(budget.vector<double>()),
      rewards_(model.rewards),
      is_timed_(model.timed_states(budget)),
      immediate_order_(budget.vector<StateId>()) {
  if (model.is_continuous()) uniformise(rate_factor);
  if (model.has_immediate_states()) order_immediate_states();
}

void StepOperator::uniformise(double rate_factor) {
  // The self-loop is a difference. Since it is at least 1/50, its relative error is at most 50 times that of
  // the other entries, which is a quarter of the matrix's rounding error.
  constexpr double headroom = 1.021;
  constexpr double error_factor = 16;
  const SparseMatrix& jumps = model_.matrix;
  const auto leaving_rate = [&](StateId state) {
    return jumps.leaving_probability(jumps.rows(state).front(), state) * model_.exit_rates[state];
  };
  double fastest = 0;
  for (const StateId state : jumps.states()) {
    if (is_timed_[state] != 0 && model_.is_absorbing[state] == 0)
      fastest = std::max(fastest, leaving_rate(state));
  }
  rate_ = (fastest > 0 ? headroom * fastest : 1) * rate_factor;

  SparseMatrix& steps = uniformised_.emplace(budget_, error_factor * jumps.rounding_error());
  for (const StateId state : jumps.states()) {
    for (const RowId row : jumps.rows(state)) {
      if (model_.is_absorbing[state] != 0) break;
      const bool is_timed = is_timed_[state] != 0;
      const double scale = is_timed ? model_.exit_rates[state] / rate_ : 1;
      if (is_timed) steps.add_entry(state, 1 - leaving_rate(state) / rate_);
      for (const std::size_t entry : jumps.entries(row)) {
        if (is_timed && jumps.target(entry) == state) continue;
        if (scale * jumps.probability(entry) < min_probability)
          throw Unsupported("its rates differ too much");
        steps.add_entry(jumps.target(entry), scale * jumps.probability(entry));
      }
      steps.end_row();
      if (!model_.rewards.empty()) scaled_rewards_.push_back(scale * model_.rewards[row]);
    }
    steps.end_group(state);
  }
  rewards_ = scaled_rewards_;
  budget_.spend(work_per_edge * steps.size());
}

void StepOperator::order_immediate_states() {
  const auto visit = [&](std::span<const StateId> members) {
    const StateId state = members.front();
    if (is_timed_[state] != 0) return;
    immediate_order_.push_back(state);
    has_immediate_cycle_ = has_immediate_cycle_ || members.size() > 1 ||
                           std::ranges::count(matrix().successors(state), state) > 0;
  };
  statespace::for_each_scc(TransitionGraph{matrix(), is_timed_}, visit, {}, budget_.memory());
}

inline Bounds StepOperator::best_row(StateId state, const Bounds* values, const Bounds& reward_weight) const {
  const SparseMatrix& steps = matrix();
  Bounds best = worst_value(model_.is_maximum);
  for (const RowId row : steps.rows(state)) {
    Bounds value = steps.expectation(row, values);
    if (!rewards_.empty()) value = value + rewards_[row] * reward_weight;
    best = optimum_of(best, value, model_.is_maximum);
  }
  return best;
}

bool StepOperator::step(std::span<const Bounds> later, std::span<Bounds> earlier, const Income& income) {
  constexpr Work min_work_per_block = 2e4;
  const SparseMatrix& steps = matrix();
  const OutwardRounding round(steps.rounding_error());
  const bool has_payoffs = !income.payoffs.empty() && income.payoff_weight.upper > 0;
  const bool finds_certainty = model_.is_probability && !model_.is_continuous();
  const auto is_certain = [&](StateId state) {
    const auto is_row_certain = [&](RowId row) { return leads_to_certainty(steps, row, later.data()); };
    return model_.is_maximum ? std::ranges::any_of(steps.rows(state), is_row_certain)
                             : std::ranges::all_of(steps.rows(state), is_row_certain);
  };
  const StateBlocks blocks(steps.state_count(), steps.size(), min_work_per_block);
  std::atomic<bool> has_changed = false;
  budget_.spend(steps.size() + steps.state_count());
  budget_.parallel_for(blocks.count(), [&](std::size_t block, unsigned) {
    bool differs = false;
    for (const StateId state : blocks[block]) {
      if (is_timed_[state] == 0) continue;
      const bool moves = model_.is_absorbing[state] == 0;
      Bounds value = moves ? best_row(state, later.data(), income.reward_weight) : later[state];
      if (has_payoffs) value = value + income.payoff_weight * income.payoffs[state];
      if (moves || has_payoffs) value = round(value);
      if (finds_certainty && moves && value.upper >= 1) value = {is_certain(state) ? 1 : value.lower, 1};
      differs = differs || value != later[state];
      earlier[state] = value;
    }
    if (differs) has_changed.store(true, std::memory_order_relaxed);
  });
  return has_changed;
}

void StepOperator::resolve_immediate(std::span<Bounds> values, const Bounds& reward_weight) {
  if (!has_immediate_cycle_) {
    const OutwardRounding round(matrix().rounding_error());
    for (const StateId state : immediate_order_)
      values[state] = round(best_row(state, values.data(), reward_weight));
    return;
  }
  const bool has_rewards = !rewards_.empty() && reward_weight.upper > 0;
  const bool is_unbounded = std::ranges::count(values, infinity, &Bounds::upper) > 0;
  if ((has_rewards && reward_weight != Bounds::exactly(1)) || is_unbounded)
    throw Unsupported("it has a cycle of immediate moves and a time-bounded reward");
  solve({matrix(), is_timed_, has_rewards ? rewards_ : std::span<const double>(), {model_.is_maximum}},
        values, budget_);
}

}  // namespace assay::numeric
