#include "kernel/stats/estimate.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernel/base/errors.h"
#include "kernel/stats/mean_bounds.h"

namespace assay::stats {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Student's interval is narrow after a few equal values, and would stop a campaign at once.
constexpr std::uint64_t min_runs_for_student = 8192;

bool is_due(const Plan& plan, const Evidence& evidence) { return plan.fixed_runs == evidence.counts.runs; }

Estimate estimate_probability(const Plan& plan, const Evidence& evidence) {
  const Counts& counts = evidence.counts;
  const auto runs = static_cast<double>(std::max<std::uint64_t>(counts.runs, 1));
  const double share = static_cast<double>(counts.successes) / runs;
  const bool due = is_due(plan, evidence);
  return {.value = share,
          .bounds = due ? clopper_pearson(counts, plan.fixed_alpha())
                        : beta_binomial_sequence(counts, plan.sequence_alpha()),
          .method = due ? "clopper-pearson" : "beta-binomial-sequence",
          .standard_error = std::sqrt(share * (1 - share) / runs)};
}

/// The sample with each undecided run at the least that it could have yielded.
Sample lowest_sample(const Evidence& evidence) {
  Moments moments = evidence.finished;
  moments.add(evidence.unfinished);
  return summarise(moments, evidence.counts.runs);
}

Sample highest_sample(const Evidence& evidence, double ceiling) {
  Moments moments = evidence.finished;
  moments.add_copies(ceiling, evidence.counts.undecided);
  return summarise(moments, evidence.counts.runs);
}

/// For a quantity whose range is open at one end or both.
Estimate estimate_unbounded(const Plan& plan, const Evidence& evidence, const Interval& range) {
  const bool has_floor = std::isfinite(range.lower);
  const Sample sample =
      has_floor ? lowest_sample(evidence) : summarise(evidence.finished, evidence.counts.successes);
  Estimate result{.value = sample.mean,
                  .bounds = range,
                  .guarantee = Guarantee::OneSided,
                  .method = "betting-sequence",
                  .standard_error = sample.standard_error()};
  if (evidence.counts.undecided == 0 && evidence.counts.runs > 1) {
    const Interval rough = student(sample, plan.alpha());
    result.approximate = {std::max(rough.lower, range.lower), std::min(rough.upper, range.upper)};
  }
  if (has_floor || std::isfinite(range.upper)) {
    result.bounds = betting_sequence(has_floor ? sample : highest_sample(evidence, range.upper), range,
                                     plan.sequence_alpha());
  } else {
    result.guarantee = Guarantee::Approximate;
    result.method = "student";
    result.bounds = result.approximate.value_or(range);
  }
  return result;
}

Estimate estimate_reward(const Plan& plan, const Evidence& evidence) {
  const Interval range{plan.quantity.floor, plan.quantity.ceiling};
  if (evidence.failures() > 0) return {infinity, {infinity, infinity}, Guarantee::Exact, "missed-goal"};
  if (range.lower == range.upper)
    return {range.lower, range, Guarantee::Exact, range.lower == 0 ? "no-reward" : "constant"};
  if (!plan.quantity.is_bounded()) return estimate_unbounded(plan, evidence, range);

  const Sample lowest = lowest_sample(evidence);
  Estimate result{
      .value = lowest.mean, .method = "betting-sequence", .standard_error = lowest.standard_error()};
  if (is_due(plan, evidence) && plan.goal.use_dkw) {
    result.method = "dkw";
    result.bounds = dkw(evidence.histogram.bins(), evidence.counts.undecided, range, plan.fixed_alpha());
  } else {
    const bool due = is_due(plan, evidence);
    const auto bounds = due ? empirical_bernstein : betting_sequence;
    const double alpha = due ? plan.fixed_alpha() : plan.sequence_alpha();
    if (due) result.method = "empirical-bernstein";
    result.bounds = {bounds(lowest, range, alpha).lower,
                     bounds(highest_sample(evidence, range.upper), range, alpha).upper};
  }
  return result;
}

/// The part of the interval's width that is due to undecided runs.
double undecided_gap(const Plan& plan, const Evidence& evidence) {
  const Counts& counts = evidence.counts;
  if (counts.undecided == 0) return 0;
  if (!plan.quantity.is_reward)
    return static_cast<double>(counts.undecided) / static_cast<double>(counts.runs);
  if (!plan.quantity.is_bounded()) return infinity;
  return highest_sample(evidence, plan.quantity.ceiling).mean - lowest_sample(evidence).mean;
}

/// The width that the goal is about, as a multiple of what the goal allows.
double excess_width(const Precision& goal, const Estimate& now) {
  const Interval interval = now.approximate.value_or(now.bounds);
  const double allowed = *goal.half_width * (goal.relative ? std::abs(interval.lower + interval.upper) : 2);
  return std::isfinite(interval.width()) && allowed > 0 ? interval.width() / allowed : infinity;
}

}  // namespace

std::string_view name_of(Guarantee guarantee) {
  switch (guarantee) {
    case Guarantee::Exact: return "exact";
    case Guarantee::Sound: return "sound";
    case Guarantee::OneSided: return "one-sided";
    case Guarantee::Approximate: return "approximate";
  }
  unreachable();
}

Estimate estimate(const Plan& plan, const Evidence& evidence) {
  Estimate result =
      plan.quantity.is_reward ? estimate_reward(plan, evidence) : estimate_probability(plan, evidence);
  result.confidence = plan.goal.confidence;
  if (plan.fixed_bounds && result.guarantee == Guarantee::Sound) {
    const Interval both{std::max(result.bounds.lower, plan.fixed_bounds->lower),
                        std::min(result.bounds.upper, plan.fixed_bounds->upper)};
    if (both.width() > 0) result.bounds = both;  // If they miss each other, one is wrong: trust the later.
  }
  return result;
}

Standing standing(const Plan& plan, const Evidence& evidence) {
  const Precision& goal = plan.precision();
  const std::uint64_t runs = evidence.counts.runs;
  const bool at_end = runs >= plan.last_run();
  if (plan.quantity.is_reward && evidence.failures() > 0) return Standing::GoalMet;
  if (!goal.half_width || (plan.is_counted() && evidence.counts.undecided == 0)) {
    if (!at_end) return Standing::Sampling;
    return goal.half_width || goal.runs ? Standing::GoalMet : Standing::OutOfRuns;
  }

  const Estimate now = estimate(plan, evidence);
  const bool narrow = excess_width(goal, now) <= 1 || now.guarantee == Guarantee::Exact;
  const bool too_early = plan.is_counted() ? !at_end : now.approximate && runs < min_runs_for_student;
  if (narrow && !too_early) return Standing::GoalMet;
  // More runs could take off at most a fifth of the width.
  const bool stuck =
      !narrow && evidence.counts.undecided > 0 && now.bounds.width() <= 1.25 * undecided_gap(plan, evidence);
  if (stuck || (at_end && plan.is_counted())) return Standing::CapInTheWay;
  return at_end ? Standing::OutOfRuns : Standing::Sampling;
}

std::optional<double> forecast_runs(const Plan& plan, const Evidence& evidence) {
  const auto last = static_cast<double>(plan.last_run());
  const std::optional<double> budget = plan.last_run() < max_runs ? std::optional(last) : std::nullopt;
  if (plan.is_counted()) return budget;

  Plan sequence_only = plan;
  sequence_only.fixed_bounds.reset();
  const Estimate now = estimate(sequence_only, evidence);
  if (plan.precision().relative && now.value == 0) return budget;  // It has yet to narrow at all.
  // Widths fall about as one over the square root of the runs.
  const double excess = std::max(excess_width(plan.precision(), now), 1.0);
  const double needed = static_cast<double>(evidence.counts.runs) * excess * excess;
  return needed < last ? needed : budget;
}

}  // namespace assay::stats
