// The graph alone shows whether a gain is 0, or 1 for a probability. Otherwise ChainGain computes it for a
// Markov chain, and GainWithChoices for a model with choices. Both alternate between iteration and state
// elimination: see `take_turns` in bellman_system.h.

#include "kernel/numeric/algorithms/gain.h"

#include <numeric>

#include "kernel/numeric/algorithms/bellman_system.h"
#include "kernel/numeric/algorithms/bias_estimation.h"
#include "kernel/numeric/algorithms/gauss_seidel.h"
#include "kernel/numeric/algorithms/graph_analysis.h"
#include "kernel/numeric/algorithms/state_elimination.h"
#include "kernel/numeric/algorithms/step_operator.h"

namespace assay::numeric {
namespace {

/// An expected reward, and the expected time in which it is earned.
struct RewardAndTime {
  Bounds reward, time;

  friend RewardAndTime operator+(const RewardAndTime& a, const RewardAndTime& b) {
    return {a.reward + b.reward, a.time + b.time};
  }
  friend RewardAndTime operator*(double factor, const RewardAndTime& a) {
    return {factor * a.reward, factor * a.time};
  }
};

/// The least and the greatest reward per time among some states.
struct RatioRange {
  Bounds range{infinity, 0};

  void add(const RewardAndTime& value) {
    if (value.reward.lower < range.lower * value.time.upper)
      range.lower = value.reward.lower / value.time.upper;
    if (value.reward.upper > range.upper * value.time.lower)
      range.upper = value.reward.upper / value.time.lower;
  }
  void merge(const RatioRange& other) {
    range = {std::min(range.lower, other.range.lower), std::max(range.upper, other.range.upper)};
  }
};

bool is_precise(const Bounds& gain, const Budget& budget) {
  return gain.upper - gain.lower <= budget.tolerance() * gain.upper && gain.upper < infinity;
}

/// The gain of a chain is (pi . r) / (pi . t), for the stationary distribution pi of its jumps, the rewards r
/// and the durations t. A Gauss-Seidel sweep is itself a stochastic matrix, so applying it to both vectors
/// only changes the weights pi. The gain is thus always between the least and the greatest quotient of their
/// elements, and these meet as the sweeps mix the chain. Nothing is subtracted, so a tiny gain is as precise
/// as any other.
class ChainGain {
 public:
  ChainGain(const TimedModel& chain, std::span<const StateId> states, std::span<const StateId> position_of,
            Budget& budget)
      : budget_(budget),
        jumps_(budget, chain.matrix.rounding_error()),
        rewards_(budget.vector<double>(states.size())),
        times_(budget.vector<double>(states.size())) {
    const SparseMatrix& matrix = chain.matrix;
    jumps_.grow_to(static_cast<StateId>(states.size()));
    for (const StateId state : states) {
      const RowId row = matrix.rows(state).front();
      const double leaves = matrix.leaving_probability(row, state);
      for (const std::size_t entry : matrix.entries(row)) {
        const StateId target = matrix.target(entry);
        if (target != state) jumps_.add_entry(position_of[target], matrix.probability(entry) / leaves);
        if (position_of[target] < position_of[state])
          width_ = std::max(width_, position_of[state] - position_of[target]);
      }
      jumps_.end_row();
      jumps_.end_group(position_of[state]);
      rewards_[position_of[state]] = chain.reward(row) / leaves;
      times_[position_of[state]] = chain.duration(state) / leaves;
    }
    budget.spend(work_per_edge * jumps_.size());
  }

  Bounds solve() {
    GaussSeidel<RewardAndTime> sweeper(jumps_, budget_);
    sweep(sweeper, true);
    const auto iterate = [&](Work work) {
      const Work end = budget_.spent() + work;
      while (!is_precise(gain_, budget_) && budget_.spent() < end && !has_only_noise_left())
        sweep(sweeper, false);
      return is_precise(gain_, budget_) || has_only_noise_left();
    };
    // A wide chain fills in when it is eliminated. The first attempt has too little work for that, and would
    // only take several times the memory of the chain.
    constexpr StateId min_width_of_wide_chain = 1024;
    bool skips_attempt = width_ >= min_width_of_wide_chain;
    take_turns(jumps_, iterate,
               [&](Work work) { return !std::exchange(skips_attempt, false) && eliminate(work); });
    return gain_;
  }

 private:
  /// Whether the bounds are about as close as the rounding errors of the sweeps so far allow.
  bool has_only_noise_left() const {
    return gain_.upper < infinity &&
           gain_.upper - gain_.lower <= 64 * jumps_.rounding_error() * sweeps_ * gain_.upper;
  }

  void sweep(GaussSeidel<RewardAndTime>& sweeper, bool is_first) {
    // Keeping a part of the old value makes the sweep aperiodic.
    constexpr double kept = 0.125;
    const OutwardRounding round(jumps_.rounding_error());
    const auto update = [&](StateId state, RewardAndTime& value, const auto& expectation,
                            RatioRange& ratios) {
      RewardAndTime next = expectation(state);
      if (is_first)
        next = next + RewardAndTime{Bounds::exactly(rewards_[state]), Bounds::exactly(times_[state])};
      const RewardAndTime mixed = kept * value + (1 - kept) * next;
      value = {round(mixed.reward), round(mixed.time)};
      ratios.add(value);
    };
    gain_ = intersection(gain_, round(sweeper.sweep<RatioRange>(update).range));
    ++sweeps_;
  }

  /// By the renewal-reward theorem, the gain is the expected reward between two visits to a state, divided by
  /// the expected time between them. The last state is nearest to the start of the model, and so is seldom a
  /// rare one.
  bool eliminate(Work work) {
    const StateId renewal = jumps_.state_count() - 1;
    Vector<RowId> rows = budget_.vector<RowId>(jumps_.state_count());
    std::iota(rows.begin(), rows.end(), 0);
    const auto chain = StateElimination::factorise(jumps_, rows, {}, renewal, work, budget_);
    if (!chain) return false;
    Vector<double> rewards(rewards_, &budget_.memory());
    Vector<double> times(times_, &budget_.memory());
    if (!chain->solve(rewards) || !chain->solve(times)) return false;
    const OutwardRounding round(3 * chain->relative_error());
    gain_ = intersection(gain_, round(Bounds::exactly(rewards[renewal] / times[renewal])));
    return true;
  }

  Budget& budget_;
  SparseMatrix jumps_;              // Without self-loops, so that row and state have the same number.
  Vector<double> rewards_, times_;  // Of one stay in each state.
  // The most positions by which a jump leads to a state that was found later. States are numbered breadth
  // first, so this is about the greatest number of states at one distance from the start. A row can grow to
  // that many entries during elimination.
  StateId width_ = 0;
  Bounds gain_{0, infinity};
  double sweeps_ = 0;
};

/// Relative value iteration. For any values, the gain per step is between the least and the greatest amount
/// by which an optimal step raises one of them (Odoni, 1969). These two amounts meet as the values approach
/// the bias, which bias_estimation.h defines.
class GainWithChoices {
 public:
  GainWithChoices(const TimedModel& component, Budget& budget)
      : component_{component.matrix, component.exit_rates, component.is_absorbing, component.rewards,
                   component.is_maximum},
        budget_(budget),
        steps_(component_, 1, budget),
        values_(budget.vector<Bounds>(component.matrix.state_count())),
        next_(budget.vector<Bounds>(values_.size())) {}

  Bounds solve() {
    const auto iterate = [&](Work work) {
      for (const Work end = budget_.spent() + work; budget_.spent() < end;) {
        if (step()) return true;
      }
      return false;
    };
    const auto jump_to_bias = [&](Work work) {
      const std::optional<Vector<double>> bias = estimate_bias(component_, work, budget_);
      if (!bias) return false;
      std::ranges::transform(*bias, values_.begin(),
                             [](double value) { return Bounds::exactly(value < min_value ? 0 : value); });
      least_value_ = 0;
      return step();
    };
    take_turns(component_.matrix, iterate, jump_to_bias);
    return gain_;
  }

 private:
  /// Returns whether the bounds are as close as is wanted, or as rounding allows.
  bool step() {
    // Moving only part of the way makes the iteration aperiodic.
    constexpr double damping = 0.875;
    const Bounds one = Bounds::exactly(1);
    steps_.resolve_immediate(values_, one);
    steps_.step(values_, next_, {.reward_weight = one});
    Bounds rises{infinity, 0};
    double noise = 0;
    const double offset = std::exchange(least_value_, infinity);
    for (const StateId state : component_.matrix.states()) {
      if (component_.is_immediate(state)) continue;
      const double value = values_[state].lower;
      const Bounds& next = next_[state];
      rises = {std::min(rises.lower, next.lower - value), std::max(rises.upper, next.upper - value)};
      noise = std::max(noise, next.width());
      const double moved = value + damping * (next.upper - value) - offset;
      values_[state] = Bounds::exactly(moved < min_value ? 0 : moved);
      least_value_ = std::min(least_value_, values_[state].lower);
    }
    rises.lower = std::max(rises.lower, 0.0);
    gain_ = intersection(gain_, OutwardRounding(8 * unit_roundoff)(steps_.rate() * rises));
    budget_.spend(2.0 * static_cast<Work>(values_.size()));
    return is_precise(gain_, budget_) || rises.width() <= 8 * noise;
  }

  TimedModel component_;  // Its `is_probability` is false, because the values are sums that may exceed 1.
  Budget& budget_;
  StepOperator steps_;
  Vector<Bounds> values_, next_;
  double least_value_ = 0;  // Subtracting it keeps the values small.
  Bounds gain_{0, infinity};
};

/// Returns the gain if the rewards alone show it to be 0, or to be 1 for a probability.
std::optional<double> gain_from_graph(const TimedModel& component, std::span<const StateId> states,
                                      Budget& budget) {
  const SparseMatrix& matrix = component.matrix;
  const auto stays_in = [&](const auto& is_allowed, bool needs_all_rows) {
    const bool has_all_rows = std::ranges::all_of(states, [&](StateId state) {
      return std::ranges::all_of(matrix.rows(state), [&](RowId row) { return is_allowed(state, row); });
    });
    if (has_all_rows || needs_all_rows || !matrix.has_choices()) return has_all_rows;
    const Predecessors predecessors(matrix, budget);
    const auto has_row = [&](RowId row) { return is_allowed(predecessors.owner(row), row); };
    return maximal_end_components(matrix, predecessors, has_row, budget).count > 0;
  };
  if (stays_in([&](StateId, RowId row) { return component.reward(row) == 0; }, component.is_maximum))
    return 0;
  const auto is_full = [&](StateId state, RowId row) {
    return component.reward(row) == component.duration(state);
  };
  if (component.is_probability && stays_in(is_full, !component.is_maximum)) return 1;
  return std::nullopt;
}

/// The component has all rows of its states. If the model has choices, it is the whole model.
Bounds gain_of(const TimedModel& model, std::span<const StateId> states, std::span<const StateId> position_of,
               Budget& budget) {
  if (const std::optional<double> gain = gain_from_graph(model, states, budget))
    return Bounds::exactly(*gain);
  Bounds gain;
  if (model.matrix.has_choices()) {
    gain = GainWithChoices(model, budget).solve();
  } else if (states.size() > 1) {
    gain = ChainGain(model, states, position_of, budget).solve();
  } else {
    const double reward = model.reward(model.matrix.rows(states.front()).front());
    gain = OutwardRounding(model.matrix.rounding_error())(
        Bounds::exactly(reward / model.duration(states.front())));
  }
  return model.is_probability ? Bounds{gain.lower, std::min(gain.upper, 1.0)} : gain;
}

}  // namespace

Bounds gain_of_end_component(const TimedModel& model, std::span<const StateId> states,
                             std::span<const StateId> position_of, const Membership& has_row,
                             Budget& budget) {
  if (!model.matrix.has_choices()) return gain_of(model, states, position_of, budget);
  const TimedSubmodel component(
      model, states, position_of, [&](RowId row) { return has_row[row] != 0; }, budget);
  Vector<StateId> all = budget.vector<StateId>(states.size());
  std::iota(all.begin(), all.end(), 0);
  return gain_of(component.model(), all, all, budget);
}

}  // namespace assay::numeric
