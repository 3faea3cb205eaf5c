#include "kernel/smc/stats/stopping.h"

#include <algorithm>
#include <cmath>

namespace assay::stats {
namespace {

/// Returns the width of the interval divided by the width that the goal allows.
double width_ratio(const Precision& goal, const Estimate& mean) {
  const Interval interval = mean.approximate.value_or(mean.bounds);
  if (!goal.half_width || !std::isfinite(interval.width())) return INFINITY;
  if (interval.width() == 0 && mean.guarantee == Guarantee::Approximate) return 0;
  const double allowed = *goal.half_width * (goal.relative ? std::abs(interval.lower + interval.upper) : 2);
  return allowed > 0 ? interval.width() / allowed : INFINITY;
}

bool is_too_early_for_student(const EstimatedQuantity& quantity, const SampleStatistics& statistics) {
  return statistics.counts.runs < min_samples_for_student(quantity.sampling) ||
         (quantity.is_weighted() && is_dominated_by_one_sample(statistics));
}

bool meets_precision(const SamplingPlan& plan, const SampleStatistics& statistics, const Estimate& mean) {
  if (mean.guarantee == Guarantee::Exact) return true;
  if (!plan.quantity.is_proportion() && mean.approximate &&
      is_too_early_for_student(plan.quantity, statistics))
    return false;
  return width_ratio(plan.precision(), mean) <= 1;
}

/// Weighted samples are skewed, so the mean of a few is often far too low. A contradiction therefore stops
/// the sampling only after the weighted samples alone have reached the required precision.
bool is_contradicted_at_goal(const SamplingPlan& plan, const SampleStatistics& statistics) {
  if (!is_contradicted_by_plain_runs(plan, statistics)) return false;
  SampleStatistics weighted = statistics;
  weighted.plain_counts = {};
  return meets_precision(plan, weighted, estimate_mean(plan, weighted));
}

/// Whether undecided runs cause so much of the width that more runs could remove at most a fifth of it.
bool is_limited_by_undecided(const SamplingPlan& plan, const SampleStatistics& statistics,
                             const Estimate& mean) {
  return statistics.counts.undecided > 0 &&
         mean.bounds.width() <= 1.25 * undecided_gap(plan.quantity, statistics);
}

std::optional<bool> compare_with_threshold(const Threshold& threshold, const Interval& bounds) {
  const bool holds = threshold.is_satisfied_by(bounds.lower);
  return holds == threshold.is_satisfied_by(bounds.upper) ? std::optional(holds) : std::nullopt;
}

ThresholdSide side_by_sprt(const SamplingPlan& plan, const SampleStatistics& statistics) {
  const double bound = plan.quantity.threshold->bound;
  return sprt(statistics.counts, {bound - *plan.goal.indifference, bound + *plan.goal.indifference},
              plan.alpha());
}

/// Whether the samples lie clearly on one side of the threshold, even if that does not prove a verdict.
bool is_clearly_on_one_side(const SamplingPlan& plan, const SampleStatistics& statistics,
                            const Estimate& mean) {
  if (plan.uses_sprt()) return side_by_sprt(plan, statistics) != ThresholdSide::Unknown;
  const Threshold& threshold = *plan.quantity.threshold;
  if (compare_with_threshold(threshold, mean.bounds) && mean.guarantee != Guarantee::Approximate) return true;
  if (!mean.approximate || is_too_early_for_student(plan.quantity, statistics)) return false;
  // If there is a sound bound on this side, keep sampling, because it will pass the threshold eventually.
  const bool is_above = mean.value > threshold.bound;
  const bool may_be_proved = mean.guarantee != Guarantee::Approximate &&
                             std::isfinite(is_above ? mean.bounds.lower : mean.bounds.upper);
  return !may_be_proved && std::abs(mean.value - threshold.bound) > 2 * mean.approximate->width();
}

StopReason stop_reason_of_test(const SamplingPlan& plan, const SampleStatistics& statistics) {
  if (threshold_verdict(plan, statistics)) return StopReason::GoalMet;
  const Estimate mean = estimate_mean(plan, statistics);
  if (is_clearly_on_one_side(plan, statistics, mean)) return StopReason::ThresholdUnprovable;
  if (meets_precision(plan, statistics, mean)) return StopReason::GoalMet;
  const double gap = undecided_gap(plan.quantity, statistics);
  const double shortfall = plan.quantity.threshold->bound - mean.value;
  if (is_limited_by_undecided(plan, statistics, mean) && shortfall >= 0 && shortfall <= gap)
    return StopReason::TooManyUndecided;
  return statistics.counts.runs >= plan.max_run_count() ? StopReason::OutOfRuns : StopReason::NotStopped;
}

}  // namespace

StopReason stop_reason(const SamplingPlan& plan, const SampleStatistics& statistics) {
  if (plan.is_hypothesis_test()) return stop_reason_of_test(plan, statistics);
  const Precision goal = plan.precision();
  const bool at_end = statistics.counts.runs >= plan.max_run_count();
  if (plan.quantity.is_reward && statistics.failures() > 0) return StopReason::GoalMet;
  if (is_contradicted_at_goal(plan, statistics)) return StopReason::Contradicted;
  if (!goal.half_width || (plan.has_known_run_count() && statistics.counts.undecided == 0)) {
    if (!at_end) return StopReason::NotStopped;
    return goal.half_width || goal.runs ? StopReason::GoalMet : StopReason::OutOfRuns;
  }

  const Estimate mean = estimate_mean(plan, statistics);
  if (meets_precision(plan, statistics, mean) && (at_end || !plan.has_known_run_count()))
    return StopReason::GoalMet;
  if ((width_ratio(goal, mean) > 1 && is_limited_by_undecided(plan, statistics, mean)) ||
      (at_end && plan.has_known_run_count()))
    return StopReason::TooManyUndecided;
  return at_end ? StopReason::OutOfRuns : StopReason::NotStopped;
}

std::optional<bool> threshold_verdict(const SamplingPlan& plan, const SampleStatistics& statistics) {
  const EstimatedQuantity& quantity = plan.quantity;
  if (!quantity.threshold) return std::nullopt;
  if (plan.uses_sprt()) {
    const ThresholdSide side = side_by_sprt(plan, statistics);
    const Optimum may_differ = side == ThresholdSide::Above ? Optimum::Minimum : Optimum::Maximum;
    if (side == ThresholdSide::Unknown || quantity.optimum == may_differ) return std::nullopt;
    return (side == ThresholdSide::Above) == quantity.threshold->is_lower;
  }
  // A fixed-sample method uses all of alpha at `fixed_runs`, so no earlier interval may give a verdict.
  if (plan.uses_fixed_sample_method() && statistics.counts.runs < plan.fixed_runs) return std::nullopt;
  return compare_with_threshold(*quantity.threshold, guaranteed_bounds(quantity, estimate(plan, statistics)));
}

std::optional<bool> approximate_verdict(const SamplingPlan& plan, const SampleStatistics& statistics) {
  if (!plan.quantity.threshold || statistics.counts.runs == 0) return std::nullopt;
  const Estimate current = estimate(plan, statistics);
  if (!current.approximate && current.guarantee != Guarantee::Approximate) return std::nullopt;
  return compare_with_threshold(*plan.quantity.threshold, current.approximate.value_or(current.bounds));
}

std::optional<double> forecast_runs(const SamplingPlan& plan, const SampleStatistics& statistics) {
  const auto last = static_cast<double>(plan.max_run_count());
  const std::optional<double> budget =
      plan.max_run_count() < max_runs || plan.precision().runs ? std::optional(last) : std::nullopt;
  if (plan.has_known_run_count()) return budget;

  SamplingPlan sequence_only = plan;
  sequence_only.fixed_bounds.reset();
  const Estimate mean = estimate_mean(sequence_only, statistics);
  if (plan.precision().relative && mean.value == 0) return budget;  // There is nothing to extrapolate from.
  double excess = width_ratio(plan.precision(), mean);
  if (plan.is_hypothesis_test()) {
    const double distance =
        std::max(std::abs(mean.value - plan.quantity.threshold->bound), plan.goal.indifference.value_or(0));
    excess = std::min(excess, mean.approximate.value_or(mean.bounds).width() / (2 * distance));
  }
  // The width shrinks like 1/sqrt(n), but like 1/n as long as no run succeeds.
  excess = std::max(excess, 1.0);
  double needed = static_cast<double>(statistics.counts.runs) * excess *
                  (plan.is_hypothesis_test() && mean.standard_error == 0 ? 1 : excess);
  if (plan.quantity.sampling != SamplingMethod::Plain) {
    const auto min_samples = static_cast<double>(min_samples_for_student(plan.quantity.sampling));
    needed = mean.approximate ? std::max(needed, min_samples)
                              : std::max(2.0 * static_cast<double>(statistics.counts.runs), min_samples);
  }
  return needed > 0 && needed < last ? needed : budget;
}

}  // namespace assay::stats
