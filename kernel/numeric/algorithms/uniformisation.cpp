#include "kernel/numeric/algorithms/uniformisation.h"

#include "kernel/numeric/algorithms/graph_analysis.h"

// Every quantity here is a series: the sum over k of weight(k) * Q^k x, where Q makes one step among the
// states that are not absorbing. For example, Q^k x may be the probability of reaching the goal in step k +
// 1, and its weight the probability that more than k steps are made in time.
//
// A dependable system forgets its start long before its mission ends, and from then on each step multiplies
// all of x by nearly the same factor. If a * x <= Q x <= b * x, then a^j * x <= Q^j x <= b^j * x for every j
// (Collatz and Wielandt). So the rest of the series has bounds without any further step.

namespace assay::numeric {
namespace {

using Values = Vector<Bounds>;

/// Returns the factors a and b of the comment above, as the lower and the upper end. `after` is Q times
/// `before`.
Bounds growth_factors(const Values& terms, const Values& next) {
  // Q is substochastic, so some term does not grow, and a factor of 1 is a valid start even if all are 0.
  Bounds factors{1, 0};
  for (std::size_t state = 0; state < terms.size(); ++state) {
    if (terms[state].lower > 0)
      factors.lower = std::min(factors.lower, next[state].lower / terms[state].lower);
    if (next[state].upper > 0)
      factors.upper = std::max(factors.upper, next[state].upper / terms[state].upper);
  }
  factors.lower = std::min(factors.lower, factors.upper);
  return OutwardRounding(4 * unit_roundoff)(factors);
}

/// Terms die out faster in states that never return to the others, which would keep the factor a low. Once
/// they are negligible, their lower bounds may as well be 0.
void drop_below(Values& terms, double negligible) {
  for (Bounds& term : terms) term.lower = term.lower < negligible ? 0 : term.lower;
}

/// Adds up such series for one chain and one time bound. The vector Q^k x is called the terms of step k.
class PoissonSeries {
 public:
  PoissonSeries(const TimedModel& chain, double time, StateId focus, Budget& budget)
      : chain_(chain),
        focus_(focus),
        budget_(budget),
        steps_(chain, 1, budget),
        counts_(step_counts(steps_, time, budget)) {}

  Values zeros() const { return budget_.vector<Bounds>(chain_.matrix.state_count()); }

  /// Returns what is collected on entering absorbing states with these values, and by the rewards if they
  /// count.
  Values accumulate(Values absorbed, const Bounds& reward_weight) {
    steps_.resolve_immediate(absorbed, reward_weight);
    Values per_step = zeros();
    steps_.step(absorbed, per_step, {.reward_weight = reward_weight});
    for (const StateId state : chain_.matrix.states()) {
      if (chain_.is_absorbing[state] != 0) per_step[state] = {};
    }
    // The probabilities of the omitted steps fall geometrically, so they add up to less than this.
    const double omitted_steps = counts_.omitted_mass() * static_cast<double>(counts_.end() + 1);
    add_series(
        std::move(per_step), [&](std::uint64_t k) { return counts_.at_least(k + 1); }, omitted_steps,
        absorbed);
    return absorbed;
  }

  /// Adds the expected payoff of the timed state that the chain is in at the end.
  void add_final_payoffs(Values payoffs, Values& sums) {
    add_series(
        std::move(payoffs), [&](std::uint64_t k) { return counts_.mass(k); }, counts_.omitted_mass(), sums);
  }

 private:
  /// The weights from the end of the Poisson distribution on, and any that it leaves out, add up to
  /// `omitted_weight`.
  void add_series(Values terms, const auto& weight_of, double omitted_weight, Values& sums) {
    const double largest = std::ranges::max(terms, {}, &Bounds::upper).upper;
    if (largest == 0) return;
    Membership is_positive = budget_.vector<std::uint8_t>();
    for (const Bounds& term : terms) is_positive.push_back(term.upper > 0 ? 1 : 0);
    steps_.resolve_immediate(terms);
    Values next = zeros();
    for (std::uint64_t k = 0, next_test = 8; k < counts_.end(); ++k, std::swap(terms, next)) {
      const auto steps_left = static_cast<double>(counts_.end() - k);
      if (k == next_test && focus_ != no_state)
        drop_below(terms, 1e-3 * budget_.tolerance() * sums[focus_].lower / steps_left);
      steps_.step(terms, next, {});
      steps_.resolve_immediate(next);
      if (k == next_test) {
        next_test += next_test / 8;
        const Bounds factors = growth_factors(terms, next);
        if (factors.width() <= std::max(budget_.tolerance() / steps_left, 4 * steps_.rounding_error())) {
          add_multiple(terms, weight_of_rest(weight_of, k, factors), sums);
          break;
        }
      }
      add_multiple(terms, weight_of(k), sums);
    }
    const Membership may_earn =
        states_that_may_reach({chain_.matrix, chain_.is_absorbing}, is_positive, budget_);
    for (const StateId state : chain_.matrix.states()) terms[state] = {0, may_earn[state] != 0 ? largest : 0};
    add_multiple(terms, {0, omitted_weight}, sums);
  }

  /// Returns the sum over j of weight(first + j) * factor^j.
  Bounds weight_of_rest(const auto& weight_of, std::uint64_t first, const Bounds& factors) {
    const OutwardRounding round(4 * unit_roundoff);
    Bounds sum;
    std::uint64_t k = counts_.end();
    for (; k > std::max(first, counts_.first()); --k) sum = round(weight_of(k - 1) + factors * sum);
    // The weights in the left tail are all the same, so their terms are added up by doubling.
    const Bounds weight = weight_of(first);
    Bounds power = factors;                 // factor^n, where n is the current power of two.
    Bounds geometric = Bounds::exactly(1);  // The sum of the powers below n.
    for (std::uint64_t length = k - first; length > 0; length /= 2) {
      if (length % 2 == 1) sum = round(weight * geometric + power * sum);
      geometric = round(geometric + power * geometric);
      power = round(power * power);
    }
    return sum;
  }

  void add_multiple(const Values& terms, const Bounds& weight, Values& sums) {
    if (weight.upper == 0) return;
    const OutwardRounding round(4 * unit_roundoff);
    const auto add = [&](StateId state) {
      if (terms[state].upper > 0) sums[state] = round(sums[state] + weight * terms[state]);
    };
    if (focus_ != no_state) {
      add(focus_);
    } else {
      std::ranges::for_each(chain_.matrix.states(), add);
    }
  }

  const TimedModel& chain_;
  StateId focus_;
  Budget& budget_;
  StepOperator steps_;
  PoissonWeights counts_;
};

}  // namespace

PoissonWeights step_counts(const StepOperator& steps, double time, Budget& budget) {
  constexpr double max_steps = 1e11;
  if (steps.rate() * time > max_steps) throw Unsupported("its time bound is too long for its fastest rate");
  // Probabilities may be tiny, so the tails must be far smaller than the tolerance. That costs few steps.
  const double tolerance = std::min(budget.tolerance(), 1e-4);
  return {steps.rate() * time, tolerance * tolerance * tolerance * tolerance * tolerance, budget};
}

Vector<Bounds> chain_payoff_at_time(const TimedModel& chain, std::span<const Bounds> payoffs, double time,
                                    StateId focus, Budget& budget) {
  PoissonSeries series(chain, time, focus, budget);
  Values absorbed = series.zeros();
  Values at_end = series.zeros();
  for (const StateId state : chain.matrix.states()) {
    if (!chain.is_immediate(state))
      (chain.is_absorbing[state] != 0 ? absorbed : at_end)[state] = payoffs[state];
  }
  Values values = series.accumulate(std::move(absorbed), {});
  series.add_final_payoffs(std::move(at_end), values);
  return values;
}

Vector<Bounds> chain_reward_up_to_time(const TimedModel& chain, double time, double absorbed_rate,
                                       StateId focus, Budget& budget) {
  PoissonSeries series(chain, time, focus, budget);
  Values values = series.accumulate(series.zeros(), Bounds::exactly(1));
  if (absorbed_rate == 0 || std::ranges::count(chain.is_absorbing, 1) == 0) return values;
  // A run that is absorbed in time earns at most at the full rate for the whole time.
  Values is_absorbed = series.zeros();
  for (const StateId state : chain.matrix.states())
    is_absorbed[state] = Bounds::exactly(chain.is_absorbing[state]);
  const Values absorption = series.accumulate(std::move(is_absorbed), {});
  const double most = absorbed_rate == infinity ? infinity : absorbed_rate * time;
  for (const StateId state : chain.matrix.states()) {
    if (absorption[state].upper > 0)
      values[state] =
          OutwardRounding(4 * unit_roundoff)(values[state] + Bounds{0, absorption[state].upper * most});
  }
  return values;
}

}  // namespace assay::numeric
