#include "kernel/numeric/algorithms/transient.h"

#include "kernel/numeric/algorithms/graph_analysis.h"
#include "kernel/numeric/algorithms/uniformisation.h"

namespace assay::numeric {
namespace {

using Values = Vector<Bounds>;

/// Steps back through a number of steps of a model in discrete time.
Values iterate_steps(const TimedModel& model, Values values, double count, const StepOperator::Income& income,
                     Budget& budget) {
  StepOperator steps(model, 1, budget);
  Values earlier = budget.vector<Bounds>(values.size());
  for (std::uint64_t made = 0; static_cast<double>(made) < count && steps.step(values, earlier, income);
       ++made)
    std::swap(values, earlier);
  return values;
}

/// The best scheduler that knows how many steps have been made, but not the time. It is one of the schedulers
/// that the optimum ranges over.
Values by_counting_steps(StepOperator& steps, const PoissonWeights& counts, std::span<const Bounds> payoffs,
                         Budget& budget) {
  Values values = budget.vector<Bounds>(payoffs.size());
  Values earlier = budget.vector<Bounds>(payoffs.size());
  for (std::uint64_t count = counts.end(); count-- > 0; std::swap(values, earlier)) {
    steps.step(values, earlier, {.payoffs = payoffs, .payoff_weight = counts.mass(count)});
    steps.resolve_immediate(earlier);
  }
  return values;
}

/// The best scheduler that knows in advance how many steps will be made. No real scheduler does better.
Values by_prophecy(StepOperator& steps, const PoissonWeights& counts, std::span<const Bounds> payoffs,
                   Budget& budget) {
  const OutwardRounding round(4 * unit_roundoff);
  Values sums = budget.vector<Bounds>(payoffs.size());
  Values values(payoffs.begin(), payoffs.end(), &budget.memory());
  Values earlier = budget.vector<Bounds>(payoffs.size());
  for (std::uint64_t count = 0; count < counts.end(); ++count, std::swap(values, earlier)) {
    steps.resolve_immediate(values);
    const Bounds mass = counts.mass(count);
    for (std::size_t state = 0; mass.upper > 0 && state < sums.size(); ++state)
      sums[state] = round(sums[state] + mass * values[state]);
    steps.step(values, earlier, {});
  }
  return sums;
}

double relative_gap(const Bounds& a, const Bounds& b) {
  const auto gap = [](double x, double y) { return x == y ? 0 : std::abs(x - y) / std::max(x, y); };
  return std::max(gap(a.lower, b.lower), gap(a.upper, b.upper));
}

/// Unif+ (Butkova et al., 2015): the optimum lies between the two kinds of scheduler above, and they approach
/// each other as the rate of the steps is doubled.
Values optimal_payoff_at_time(const TimedModel& model, std::span<const Bounds> payoffs, double time,
                              StateId focus, double ceiling, Budget& budget) {
  Membership pays = budget.vector<std::uint8_t>();
  for (const Bounds& payoff : payoffs) pays.push_back(payoff.upper > 0 ? 1 : 0);
  const Membership may_earn = states_that_may_reach({model.matrix, model.is_absorbing}, pays, budget);
  const auto prophetic_end = model.is_maximum ? &Bounds::upper : &Bounds::lower;
  for (double rate_factor = 1;; rate_factor *= 2) {
    StepOperator steps(model, rate_factor, budget);
    budget.require(2 * steps.rate() * time * steps.work_per_step());
    const PoissonWeights counts = step_counts(steps, time, budget);
    Values values = by_counting_steps(steps, counts, payoffs, budget);
    const Values prophetic = by_prophecy(steps, counts, payoffs, budget);
    double gap = 0;
    for (const StateId state : model.matrix.states()) {
      if (focus == no_state || state == focus)
        gap = std::max(gap, relative_gap(values[state], prophetic[state]));
      values[state].*prophetic_end = prophetic[state].*prophetic_end;
      if (may_earn[state] != 0 && counts.omitted_mass() > 0)
        values[state] =
            OutwardRounding(4 * unit_roundoff)(values[state] + Bounds{0, counts.omitted_mass() * ceiling});
    }
    if (gap <= std::max(budget.tolerance(), 4 * steps.rounding_error() * static_cast<double>(counts.end())))
      return values;
  }
}

Values payoff_in_continuous_time(const TimedModel& model, std::span<const Bounds> payoffs, double time,
                                 StateId focus, Budget& budget) {
  const double ceiling = std::ranges::max(payoffs, {}, &Bounds::upper).upper;
  Values values = model.matrix.has_choices()
                      ? optimal_payoff_at_time(model, payoffs, time, focus, ceiling, budget)
                      : chain_payoff_at_time(model, payoffs, time, focus, budget);
  for (const StateId state : model.matrix.states()) {
    values[state].upper = std::min(values[state].upper, ceiling);
    if (model.is_absorbing[state] != 0 || (time == 0 && !model.is_immediate(state)))
      values[state] = payoffs[state];
  }
  return values;
}

}  // namespace

Vector<Bounds> payoff_at_time(const TimedModel& model, std::span<const Bounds> payoffs, double time,
                              StateId focus, Budget& budget) {
  const auto solve = [&](const TimedModel& reduced, std::span<const Bounds> kept, StateId reduced_focus) {
    if (reduced.is_continuous()) return payoff_in_continuous_time(reduced, kept, time, reduced_focus, budget);
    return iterate_steps(reduced, Values(kept.begin(), kept.end(), &budget.memory()), time, {}, budget);
  };
  return solve_reduced(model, payoffs, focus, solve, budget);
}

Vector<Bounds> reward_up_to_time(const TimedModel& model, double time, double absorbed_rate, StateId focus,
                                 Budget& budget) {
  const auto solve = [&](const TimedModel& reduced, std::span<const Bounds>, StateId reduced_focus) {
    if (reduced.is_continuous() && reduced.matrix.has_choices())
      throw Unsupported("it asks for a reward up to a time, with choices in continuous time");
    if (reduced.is_continuous())
      return chain_reward_up_to_time(reduced, time, absorbed_rate, reduced_focus, budget);
    Values absorbed = budget.vector<Bounds>();
    for (const std::uint8_t is_absorbing : reduced.is_absorbing)
      absorbed.push_back({0, is_absorbing != 0 ? absorbed_rate : 0});
    if (std::ranges::count(reduced.is_absorbing, 1) == 0) absorbed.clear();
    const Bounds one = Bounds::exactly(1);
    return iterate_steps(reduced, budget.vector<Bounds>(reduced.matrix.state_count()), time,
                         {one, absorbed, one}, budget);
  };
  return solve_reduced(model, {}, focus, solve, budget);
}

}  // namespace assay::numeric
