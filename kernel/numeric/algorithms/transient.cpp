#include "kernel/numeric/algorithms/transient.h"

#include "kernel/numeric/algorithms/graph_analysis.h"
#include "kernel/numeric/algorithms/poisson_weights.h"
#include "kernel/numeric/algorithms/step_operator.h"

namespace assay::numeric {
namespace {

using Values = Vector<Bounds>;

/// Steps back through a number of steps of a model in discrete time.
Values iterate_steps(const TimedModel& model, Values values, double count, const StepOperator::Income& income,
                     Budget& budget) {
  StepOperator steps(model, 1, budget);
  Values earlier = budget.vector<Bounds>(values.size());
  for (std::uint64_t made = 0; static_cast<double>(made) < count && steps.step(values, earlier, income); ++made)
    std::swap(values, earlier);
  return values;
}

PoissonWeights jump_counts(const StepOperator& steps, double time, Budget& budget) {
  constexpr double max_steps = 1e12;
  const double mean = steps.rate() * time;
  if (mean > max_steps) throw Unsupported("its time bound is too long for its fastest rate");
  budget.require(mean * steps.work_per_step());
  // Probabilities may be tiny, so the tails must be far smaller than the tolerance. That costs few steps.
  const double tolerance = std::min(budget.tolerance(), 1e-4);
  return {mean, tolerance * tolerance * tolerance * tolerance * tolerance, budget};
}

/// Raises the upper bounds by what the omitted tails may add, except where nothing can be earned.
void add_truncation_error(Values& values, const Membership& may_earn, double error) {
  const OutwardRounding round(4 * unit_roundoff);
  for (std::size_t state = 0; state < values.size(); ++state) {
    if (may_earn[state] != 0 && error > 0) values[state] = round(values[state] + Bounds{0, error});
  }
}

/// The best scheduler that knows how many steps have been made, but not the time. It is one of the schedulers that
/// the optimum ranges over. Without choices, this is plain uniformisation in Horner's form.
Values by_counting_steps(StepOperator& steps, const PoissonWeights& jumps, std::span<const Bounds> payoffs,
                         Budget& budget) {
  Values values = budget.vector<Bounds>(payoffs.size());
  Values earlier = budget.vector<Bounds>(payoffs.size());
  for (std::uint64_t count = jumps.end(); count-- > 0; std::swap(values, earlier)) {
    steps.step(values, earlier, {.payoffs = payoffs, .payoff_weight = jumps.mass(count)});
    steps.resolve_immediate(earlier);
  }
  return values;
}

/// The best scheduler that knows in advance how many steps will be made. No real scheduler does better.
Values by_prophecy(StepOperator& steps, const PoissonWeights& jumps, std::span<const Bounds> payoffs,
                   Budget& budget) {
  const OutwardRounding round(4 * unit_roundoff);
  Values sums = budget.vector<Bounds>(payoffs.size());
  Values values(payoffs.begin(), payoffs.end(), &budget.memory());
  Values earlier = budget.vector<Bounds>(payoffs.size());
  for (std::uint64_t count = 0; count < jumps.end(); ++count, std::swap(values, earlier)) {
    steps.resolve_immediate(values);
    const Bounds mass = jumps.mass(count);
    for (std::size_t state = 0; mass.upper > 0 && state < sums.size(); ++state)
      sums[state] = round(sums[state] + Bounds{mass.lower * values[state].lower, mass.upper * values[state].upper});
    steps.step(values, earlier, {});
  }
  return sums;
}

double relative_gap(const Bounds& a, const Bounds& b) {
  const auto gap = [](double x, double y) { return x == y ? 0 : std::abs(x - y) / std::max(x, y); };
  return std::max(gap(a.lower, b.lower), gap(a.upper, b.upper));
}

/// With choices, this is Unif+ (Butkova et al., 2015): the optimum lies between the two kinds of scheduler above,
/// and they approach each other as the rate of the steps is doubled.
Values payoff_in_continuous_time(const TimedModel& model, std::span<const Bounds> payoffs, double time,
                                 StateId focus, Budget& budget) {
  Membership pays = budget.vector<std::uint8_t>();
  for (const Bounds& payoff : payoffs) pays.push_back(payoff.upper > 0 ? 1 : 0);
  const Membership may_earn = states_that_may_reach({model.matrix, model.is_absorbing}, pays, budget);
  const double ceiling = std::ranges::max(payoffs, {}, &Bounds::upper).upper;
  for (double rate_factor = 1;; rate_factor *= 2) {
    StepOperator steps(model, rate_factor, budget);
    const PoissonWeights jumps = jump_counts(steps, time, budget);
    Values values = by_counting_steps(steps, jumps, payoffs, budget);
    double gap = 0;
    if (model.matrix.has_choices()) {
      const Values prophetic = by_prophecy(steps, jumps, payoffs, budget);
      for (const StateId state : model.matrix.states()) {
        if (focus == no_state || state == focus) gap = std::max(gap, relative_gap(values[state], prophetic[state]));
        const auto end = model.is_maximum ? &Bounds::upper : &Bounds::lower;
        values[state].*end = prophetic[state].*end;
      }
    }
    const double noise = 64 * model.matrix.rounding_error() * static_cast<double>(jumps.end());
    if (gap > std::max(budget.tolerance(), noise)) continue;
    add_truncation_error(values, may_earn, jumps.omitted_mass() > 0 ? jumps.omitted_mass() * ceiling : 0);
    for (const StateId state : model.matrix.states()) {
      values[state].upper = std::min(values[state].upper, ceiling);
      if (model.is_absorbing[state] != 0 || (time == 0 && !model.is_immediate(state))) values[state] = payoffs[state];
    }
    return values;
  }
}

Values absorbed_payoffs(const TimedModel& model, double rate, Budget& budget) {
  Values payoffs = budget.vector<Bounds>();
  if (std::ranges::count(model.is_absorbing, 1) == 0) return payoffs;
  for (const std::uint8_t is_absorbing : model.is_absorbing) payoffs.push_back({0, is_absorbing != 0 ? rate : 0});
  return payoffs;
}

/// The reward of a step counts with the probability that the step is made in time.
Values reward_in_continuous_time(const TimedModel& model, double time, double absorbed_rate, Budget& budget) {
  if (model.matrix.has_choices()) throw Unsupported("it asks for a reward up to a time, with choices in continuous time");
  StepOperator steps(model, 1, budget);
  const PoissonWeights jumps = jump_counts(steps, time, budget);
  const Values payoffs = absorbed_payoffs(model, absorbed_rate / steps.rate(), budget);
  Values values = budget.vector<Bounds>(model.matrix.state_count());
  Values earlier = budget.vector<Bounds>(values.size());
  const Bounds one = Bounds::exactly(1);
  steps.step(values, earlier, {one, payoffs, one});
  steps.resolve_immediate(earlier, one);
  const double most_per_step = std::ranges::max(earlier, {}, &Bounds::upper).upper;
  Membership earns = budget.vector<std::uint8_t>();
  for (const Bounds& value : earlier) earns.push_back(value.upper > 0 ? 1 : 0);

  for (std::uint64_t count = time > 0 ? jumps.end() : 0; count-- > 0; std::swap(values, earlier)) {
    steps.step(values, earlier, {jumps.at_least(count + 1), payoffs, jumps.at_least(count + 1)});
    steps.resolve_immediate(earlier, jumps.at_least(count));
  }
  if (time == 0) {
    steps.resolve_immediate(values, one);
    return values;
  }
  // The probabilities of the omitted steps fall geometrically, so they add up to less than this.
  const double omitted_steps = jumps.omitted_mass() * static_cast<double>(jumps.end() + 1);
  add_truncation_error(values, states_that_may_reach({model.matrix, model.is_absorbing}, earns, budget),
                       omitted_steps * most_per_step);
  return values;
}

}  // namespace

Vector<Bounds> payoff_at_time(const TimedModel& model, std::span<const Bounds> payoffs, double time, StateId focus,
                              Budget& budget) {
  if (!model.is_continuous())
    return iterate_steps(model, Values(payoffs.begin(), payoffs.end(), &budget.memory()), time, {}, budget);
  const auto solve = [&](const TimedModel& reduced, std::span<const StateId> originals, StateId reduced_focus) {
    Values kept = budget.vector<Bounds>();
    for (const StateId original : originals) kept.push_back(payoffs[original]);
    return payoff_in_continuous_time(reduced, kept, time, reduced_focus, budget);
  };
  return without_spurious_choices(model, focus, solve, budget);
}

Vector<Bounds> reward_up_to_time(const TimedModel& model, double time, double absorbed_rate, Budget& budget) {
  if (!model.is_continuous()) {
    const Bounds one = Bounds::exactly(1);
    return iterate_steps(model, budget.vector<Bounds>(model.matrix.state_count()), time,
                         {one, absorbed_payoffs(model, absorbed_rate, budget), one}, budget);
  }
  const auto solve = [&](const TimedModel& reduced, std::span<const StateId>, StateId) {
    return reward_in_continuous_time(reduced, time, absorbed_rate, budget);
  };
  return without_spurious_choices(model, no_state, solve, budget);
}

}  // namespace assay::numeric
