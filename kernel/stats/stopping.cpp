#include "kernel/stats/stopping.h"

#include <algorithm>
#include <cmath>

namespace assay::stats {
namespace {

/// Returns the width of the interval divided by the width that the goal allows.
double excess_width(const Precision& goal, const Estimate& mean) {
  const Interval interval = mean.approximate.value_or(mean.bounds);
  if (!goal.half_width || !std::isfinite(interval.width())) return INFINITY;
  if (interval.width() == 0 && mean.guarantee == Guarantee::Approximate) return 0;
  const double allowed = *goal.half_width * (goal.relative ? std::abs(interval.lower + interval.upper) : 2);
  return allowed > 0 ? interval.width() / allowed : INFINITY;
}

bool is_too_early_for_student(const Quantity& quantity, const Evidence& evidence) {
  return evidence.counts.runs < fewest_for_student(quantity.sampling) ||
         (quantity.is_weighted() && is_dominated(evidence));
}

bool is_narrow(const Plan& plan, const Evidence& evidence, const Estimate& mean) {
  if (mean.guarantee == Guarantee::Exact) return true;
  if (!plan.quantity.is_proportion() && mean.approximate && is_too_early_for_student(plan.quantity, evidence))
    return false;
  return excess_width(plan.precision(), mean) <= 1;
}

/// Weighted samples are skewed, so the mean of a few is often far too low. A contradiction therefore stops
/// the sampling only after the weighted samples alone have reached the required precision.
bool is_contradicted_at_goal(const Plan& plan, const Evidence& evidence) {
  if (!is_contradicted(plan, evidence)) return false;
  Evidence weighted = evidence;
  weighted.plain = {};
  return is_narrow(plan, weighted, estimate_mean(plan, weighted));
}

/// Whether undecided runs cause so much of the width that more runs could remove at most a fifth of it.
bool is_stuck(const Plan& plan, const Evidence& evidence, const Estimate& mean) {
  return evidence.counts.undecided > 0 &&
         mean.bounds.width() <= 1.25 * undecided_gap(plan.quantity, evidence);
}

std::optional<bool> judge(const Threshold& threshold, const Interval& bounds) {
  const bool holds = threshold.admits(bounds.lower);
  return holds == threshold.admits(bounds.upper) ? std::optional(holds) : std::nullopt;
}

Side side_by_sprt(const Plan& plan, const Evidence& evidence) {
  const double bound = plan.quantity.threshold->bound;
  return sprt(evidence.counts, {bound - *plan.goal.indifference, bound + *plan.goal.indifference},
              plan.alpha());
}

/// Whether the samples lie clearly on one side of the threshold, even if that does not prove a verdict.
bool has_taken_sides(const Plan& plan, const Evidence& evidence, const Estimate& mean) {
  if (plan.uses_sprt()) return side_by_sprt(plan, evidence) != Side::Unknown;
  const Threshold& threshold = *plan.quantity.threshold;
  if (judge(threshold, mean.bounds) && mean.guarantee != Guarantee::Approximate) return true;
  if (!mean.approximate || is_too_early_for_student(plan.quantity, evidence)) return false;
  // If there is a sound bound on this side, keep sampling, because it will pass the threshold eventually.
  const bool is_above = mean.value > threshold.bound;
  const bool may_be_proved = mean.guarantee != Guarantee::Approximate &&
                             std::isfinite(is_above ? mean.bounds.lower : mean.bounds.upper);
  return !may_be_proved && std::abs(mean.value - threshold.bound) > 2 * mean.approximate->width();
}

Standing standing_of_test(const Plan& plan, const Evidence& evidence) {
  if (verdict(plan, evidence)) return Standing::GoalMet;
  const Estimate mean = estimate_mean(plan, evidence);
  if (has_taken_sides(plan, evidence, mean)) return Standing::OutOfReach;
  if (is_narrow(plan, evidence, mean)) return Standing::GoalMet;
  const double gap = undecided_gap(plan.quantity, evidence);
  const double shortfall = plan.quantity.threshold->bound - mean.value;
  if (is_stuck(plan, evidence, mean) && shortfall >= 0 && shortfall <= gap) return Standing::CapInTheWay;
  return evidence.counts.runs >= plan.last_run() ? Standing::OutOfRuns : Standing::Sampling;
}

}  // namespace

Standing standing(const Plan& plan, const Evidence& evidence) {
  if (plan.is_test()) return standing_of_test(plan, evidence);
  const Precision goal = plan.precision();
  const bool at_end = evidence.counts.runs >= plan.last_run();
  if (plan.quantity.is_reward && evidence.failures() > 0) return Standing::GoalMet;
  if (is_contradicted_at_goal(plan, evidence)) return Standing::Contradicted;
  if (!goal.half_width || (plan.is_counted() && evidence.counts.undecided == 0)) {
    if (!at_end) return Standing::Sampling;
    return goal.half_width || goal.runs ? Standing::GoalMet : Standing::OutOfRuns;
  }

  const Estimate mean = estimate_mean(plan, evidence);
  if (is_narrow(plan, evidence, mean) && (at_end || !plan.is_counted())) return Standing::GoalMet;
  if ((excess_width(goal, mean) > 1 && is_stuck(plan, evidence, mean)) || (at_end && plan.is_counted()))
    return Standing::CapInTheWay;
  return at_end ? Standing::OutOfRuns : Standing::Sampling;
}

std::optional<bool> verdict(const Plan& plan, const Evidence& evidence) {
  const Quantity& quantity = plan.quantity;
  if (!quantity.threshold) return std::nullopt;
  if (plan.uses_sprt()) {
    const Side side = side_by_sprt(plan, evidence);
    const Optimum may_differ = side == Side::Above ? Optimum::Minimum : Optimum::Maximum;
    if (side == Side::Unknown || quantity.optimum == may_differ) return std::nullopt;
    return (side == Side::Above) == quantity.threshold->is_lower;
  }
  // A fixed-sample method uses all of alpha at `fixed_runs`, so no earlier interval may give a verdict.
  if (plan.is_classical() && evidence.counts.runs < plan.fixed_runs) return std::nullopt;
  return judge(*quantity.threshold, guaranteed_bounds(quantity, estimate(plan, evidence)));
}

std::optional<bool> leaning(const Plan& plan, const Evidence& evidence) {
  if (!plan.quantity.threshold || evidence.counts.runs == 0) return std::nullopt;
  const Estimate now = estimate(plan, evidence);
  if (!now.approximate && now.guarantee != Guarantee::Approximate) return std::nullopt;
  return judge(*plan.quantity.threshold, now.approximate.value_or(now.bounds));
}

std::optional<double> forecast_runs(const Plan& plan, const Evidence& evidence) {
  const auto last = static_cast<double>(plan.last_run());
  const std::optional<double> budget =
      plan.last_run() < max_runs || plan.precision().runs ? std::optional(last) : std::nullopt;
  if (plan.is_counted()) return budget;

  Plan sequence_only = plan;
  sequence_only.fixed_bounds.reset();
  const Estimate mean = estimate_mean(sequence_only, evidence);
  if (plan.precision().relative && mean.value == 0) return budget;  // There is nothing to extrapolate from.
  double excess = excess_width(plan.precision(), mean);
  if (plan.is_test()) {
    const double distance =
        std::max(std::abs(mean.value - plan.quantity.threshold->bound), plan.goal.indifference.value_or(0));
    excess = std::min(excess, mean.approximate.value_or(mean.bounds).width() / (2 * distance));
  }
  // The width shrinks like 1/sqrt(n), but like 1/n as long as no run succeeds.
  excess = std::max(excess, 1.0);
  double needed = static_cast<double>(evidence.counts.runs) * excess *
                  (plan.is_test() && mean.standard_error == 0 ? 1 : excess);
  if (plan.quantity.sampling != Sampling::Plain) {
    const auto fewest = static_cast<double>(fewest_for_student(plan.quantity.sampling));
    needed = mean.approximate ? std::max(needed, fewest)
                              : std::max(2.0 * static_cast<double>(evidence.counts.runs), fewest);
  }
  return needed > 0 && needed < last ? needed : budget;
}

}  // namespace assay::stats
