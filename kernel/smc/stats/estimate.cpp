#include "kernel/smc/stats/estimate.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernel/smc/stats/mean_bounds.h"
#include "kernel/support/errors.h"

namespace assay::stats {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

bool is_at_fixed_sample_size(const SamplingPlan& plan, const SampleStatistics& statistics) {
  return plan.fixed_runs == statistics.counts.runs;
}

Estimate success_fraction(const OutcomeCounts& counts) {
  const auto runs = static_cast<double>(std::max<std::uint64_t>(counts.runs, 1));
  const double fraction = static_cast<double>(counts.successes) / runs;
  return {.value = fraction,
          .method = "beta-binomial-sequence",
          .standard_error = std::sqrt(fraction * (1 - fraction) / runs)};
}

Estimate estimate_probability(const SamplingPlan& plan, const SampleStatistics& statistics) {
  OutcomeCounts counts = statistics.counts;
  if (plan.quantity.is_complement) counts.successes = statistics.failures();
  Estimate result = success_fraction(counts);
  if (!is_at_fixed_sample_size(plan, statistics)) {
    result.bounds = beta_binomial_sequence(counts, plan.sequence_alpha());
    if (plan.uses_sprt()) result.method = "sprt";
  } else if (plan.goal.method == IntervalMethod::Okamoto) {
    result.bounds = okamoto(counts, plan.fixed_alpha());
    result.method = "okamoto";
  } else {
    result.bounds = clopper_pearson(counts, plan.fixed_alpha());
    result.method = "clopper-pearson";
  }
  return result;
}

/// Summarises all samples, counting each undecided one with the largest possible value.
SampleSummary upper_summary(const SampleStatistics& statistics, double ceiling) {
  Moments moments;
  moments.add_copies(ceiling, statistics.counts.undecided);
  return statistics.summary_with(moments);
}

Interval clamp_interval(const Interval& interval, const Interval& range) {
  return {std::clamp(interval.lower, range.lower, range.upper),
          std::clamp(interval.upper, range.lower, range.upper)};
}

Interval range_of(const EstimatedQuantity& quantity) {
  return quantity.is_reward ? Interval{quantity.floor, quantity.ceiling} : Interval{0, 1};
}

/// For a quantity whose range is infinite at one or both ends.
Estimate estimate_unbounded(const SamplingPlan& plan, const SampleStatistics& statistics,
                            const Interval& range) {
  const bool has_floor = std::isfinite(range.lower);
  const SampleSummary sample =
      has_floor ? statistics.lower_summary() : summarise(statistics.decided, statistics.counts.successes);
  Estimate result{.value = sample.mean,
                  .bounds = range,
                  .guarantee = Guarantee::OneSided,
                  .method = "betting-sequence",
                  .standard_error = sample.standard_error()};
  if (statistics.counts.undecided == 0 && statistics.counts.runs > 1) {
    result.approximate = clamp_interval(student(sample, plan.alpha()), range);
  }
  if (has_floor || std::isfinite(range.upper)) {
    result.bounds = betting_sequence(has_floor ? sample : upper_summary(statistics, range.upper), range,
                                     plan.sequence_alpha());
  } else {
    result.guarantee = Guarantee::Approximate;
    result.method = "student";
    result.bounds = result.approximate.value_or(range);
  }
  return result;
}

Estimate estimate_reward(const SamplingPlan& plan, const SampleStatistics& statistics) {
  const Interval range{plan.quantity.floor, plan.quantity.ceiling};
  if (statistics.failures() > 0) return {infinity, {infinity, infinity}, Guarantee::Exact, "missed-goal"};
  if (range.lower == range.upper)
    return {range.lower, range, Guarantee::Exact, range.lower == 0 ? "no-reward" : "constant"};
  if (!plan.quantity.is_bounded()) return estimate_unbounded(plan, statistics, range);

  const SampleSummary lowest = statistics.lower_summary();
  Estimate result{
      .value = lowest.mean, .method = "betting-sequence", .standard_error = lowest.standard_error()};
  if (is_at_fixed_sample_size(plan, statistics) && plan.goal.method == IntervalMethod::Dkw) {
    result.method = "dkw";
    result.bounds = dkw(statistics.histogram.bins(), statistics.counts.undecided, range, plan.fixed_alpha());
  } else {
    const bool is_fixed_sample = is_at_fixed_sample_size(plan, statistics);
    const auto bounds = is_fixed_sample ? empirical_bernstein : betting_sequence;
    const double alpha = is_fixed_sample ? plan.fixed_alpha() : plan.sequence_alpha();
    if (is_fixed_sample) result.method = "empirical-bernstein";
    result.bounds = {bounds(lowest, range, alpha).lower,
                     bounds(upper_summary(statistics, range.upper), range, alpha).upper};
  }
  return result;
}

Interval student_of_weighted(const SamplingPlan& plan, const SampleStatistics& statistics) {
  return {student(statistics.lower_summary(), plan.alpha()).lower,
          student(statistics.summary_with(statistics.undecided_upper), plan.alpha()).upper};
}

/// The weighted samples and the plain runs each give sound bounds with alpha / 2, and these are intersected.
/// Student's t interval is added only when there are enough samples and they are not all equal.
Estimate estimate_weighted(const SamplingPlan& plan, const SampleStatistics& statistics) {
  const double alpha = plan.alpha() / 2;
  Estimate plain = success_fraction(statistics.plain_counts);
  plain.bounds = beta_binomial_sequence(statistics.plain_counts, alpha);
  if (is_contradicted_by_plain_runs(plan, statistics)) return plain;

  const Interval range{0, plan.quantity.ceiling};
  const SampleSummary lowest = statistics.lower_summary();
  Estimate result{
      .value = std::min(lowest.mean, 1.0),
      .bounds = clamp_interval(
          {betting_sequence(lowest, range, alpha).lower,
           betting_sequence(statistics.summary_with(statistics.undecided_upper), range, alpha).upper},
          plain.bounds),
      .method = plan.quantity.sampling == SamplingMethod::Splitting ? "splitting" : "failure-biasing",
      .standard_error = lowest.standard_error()};
  if (statistics.counts.runs >= min_samples_for_student(plan.quantity.sampling) &&
      lowest.standard_deviation != 0) {
    result.guarantee = Guarantee::Approximate;
    result.sound = result.bounds;
    result.bounds = clamp_interval(student_of_weighted(plan, statistics), result.bounds);
    result.approximate = result.bounds;
  }
  // The bounds from the plain runs may exclude the mean of the weighted samples.
  result.value = std::min(std::max(result.value, result.bounds.lower), result.bounds.upper);
  return result;
}

/// If the step limit cut off any run, the remaining runs are a biased sample. The bounds are then trivial.
Estimate estimate_long_run(const SamplingPlan& plan, const SampleStatistics& statistics) {
  const Interval range{plan.quantity.floor, plan.quantity.ceiling};
  const SampleSummary sample = summarise(statistics.decided, statistics.counts.successes);
  Interval bounds = student(sample, plan.alpha());
  if (sample.standard_deviation == 0 && plan.quantity.is_bounded()) {
    // All runs agree, but this fraction of runs could have another average and still not have been sampled.
    const double unseen = std::log(2 / plan.alpha()) / sample.size;
    bounds = {std::lerp(sample.mean, range.lower, unseen), std::lerp(sample.mean, range.upper, unseen)};
  }
  bounds = statistics.counts.undecided > 0 || sample.size < 2 ? range : clamp_interval(bounds, range);
  return {.value = sample.mean,
          .bounds = bounds,
          .guarantee = Guarantee::Approximate,
          .method = "batch-means",
          .standard_error = sample.standard_error(),
          .approximate = bounds};
}

Estimate complement_of(Estimate estimate) {
  // Round outwards, because 1 - p loses the digits of a small p.
  const auto complement = [](const Interval& interval) {
    return clamp_interval({std::nextafter(1 - interval.upper, 0.0), std::nextafter(1 - interval.lower, 1.0)},
                          {0, 1});
  };
  estimate.value = 1 - estimate.value;
  estimate.bounds = complement(estimate.bounds);
  if (estimate.approximate) estimate.approximate = complement(*estimate.approximate);
  if (estimate.sound) estimate.sound = complement(*estimate.sound);
  return estimate;
}

/// The value of one scheduler bounds the optimum on one side only. The other side is the end of the range.
Estimate bound_optimum(Estimate attained, const EstimatedQuantity& quantity) {
  const bool is_maximum = quantity.optimum == Optimum::Maximum;
  const Interval range = range_of(quantity);
  if (attained.guarantee == Guarantee::Exact && (is_maximum || range.width() == 0)) return attained;
  const auto extend_to_range_end = [&](const Interval& interval) {
    return is_maximum ? Interval{interval.lower, range.upper} : Interval{range.lower, interval.upper};
  };
  if (std::isinf(is_maximum ? attained.bounds.lower : attained.bounds.upper) && attained.approximate) {
    attained.bounds = *attained.approximate;
    attained.guarantee = Guarantee::Approximate;
    attained.method = "student";
  }
  attained.bounds = extend_to_range_end(attained.bounds);
  attained.guarantee = std::max(attained.guarantee, Guarantee::OneSided);
  attained.approximate.reset();
  if (attained.sound) attained.sound = extend_to_range_end(*attained.sound);
  return attained;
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

Estimate estimate_mean(const SamplingPlan& plan, const SampleStatistics& statistics) {
  const EstimatedQuantity& quantity = plan.quantity;
  auto* method = quantity.is_reward ? estimate_reward : estimate_probability;
  if (quantity.sampling != SamplingMethod::Plain)
    method = quantity.is_weighted() ? estimate_weighted : estimate_long_run;
  Estimate result = method(plan, statistics);
  result.confidence = plan.goal.confidence;
  if (plan.fixed_bounds && result.guarantee == Guarantee::Sound && !plan.uses_fixed_sample_method()) {
    const Interval both = clamp_interval(result.bounds, *plan.fixed_bounds);
    if (both.width() > 0) result.bounds = both;  // If they are disjoint, one is wrong. Keep the newer one.
  }
  return result;
}

Estimate estimate(const SamplingPlan& plan, const SampleStatistics& statistics) {
  Estimate result = estimate_mean(plan, statistics);
  if (plan.quantity.is_complement) result = complement_of(result);
  return plan.quantity.optimum == Optimum::None ? result : bound_optimum(result, plan.quantity);
}

Interval guaranteed_bounds(const EstimatedQuantity& quantity, const Estimate& estimate) {
  if (estimate.guarantee != Guarantee::Approximate) return estimate.bounds;
  return estimate.sound.value_or(range_of(quantity));
}

bool is_estimate_meaningless(const SamplingPlan& plan, const SampleStatistics& statistics) {
  if (statistics.counts.undecided == 0) return false;
  const Estimate mean = estimate_mean(plan, statistics);
  if (mean.guarantee == Guarantee::Exact) return false;
  const double gap = undecided_gap(plan.quantity, statistics);
  return statistics.counts.undecided == statistics.counts.runs ||
         (gap >= mean.bounds.width() / 2 && gap > std::abs(mean.value) / 10);
}

Interval plausible_range(const OutcomeCounts& plain) {
  // This test only selects one of two estimates, so it uses none of the result's error probability.
  constexpr double alpha = 1e-3;
  return clopper_pearson(plain, alpha);
}

bool is_contradicted_by_plain_runs(const SamplingPlan& plan, const SampleStatistics& statistics) {
  if (statistics.plain_counts.runs == 0 || statistics.counts.runs < 2) return false;
  const Interval claimed = student_of_weighted(plan, statistics);
  const Interval plausible = plausible_range(statistics.plain_counts);
  return claimed.upper < std::max(plausible.lower, plan.quantity.pilot_lower_bound) ||
         plausible.upper < claimed.lower;
}

bool is_dominated_by_one_sample(const SampleStatistics& statistics) {
  const SampleSummary sample = statistics.lower_summary();
  return statistics.max_sample > sample.mean * sample.size / 10;
}

std::uint64_t min_samples_for_student(SamplingMethod sampling) {
  return sampling == SamplingMethod::Splitting || sampling == SamplingMethod::BatchMeans ? 128 : 8192;
}

double undecided_gap(const EstimatedQuantity& quantity, const SampleStatistics& statistics) {
  const OutcomeCounts& counts = statistics.counts;
  if (counts.undecided == 0) return 0;
  if (quantity.is_proportion())
    return static_cast<double>(counts.undecided) / static_cast<double>(counts.runs);
  if (quantity.is_weighted())
    return statistics.summary_with(statistics.undecided_upper).mean - statistics.lower_summary().mean;
  if (!quantity.is_bounded() || quantity.sampling == SamplingMethod::BatchMeans) return infinity;
  return upper_summary(statistics, quantity.ceiling).mean - statistics.lower_summary().mean;
}

}  // namespace assay::stats
