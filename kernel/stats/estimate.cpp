#include "kernel/stats/estimate.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernel/base/errors.h"
#include "kernel/stats/mean_bounds.h"

namespace assay::stats {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

bool is_due(const Plan& plan, const Evidence& evidence) { return plan.fixed_runs == evidence.counts.runs; }

Estimate share_of_successes(const Counts& counts) {
  const auto runs = static_cast<double>(std::max<std::uint64_t>(counts.runs, 1));
  const double share = static_cast<double>(counts.successes) / runs;
  return {.value = share,
          .method = "beta-binomial-sequence",
          .standard_error = std::sqrt(share * (1 - share) / runs)};
}

Estimate estimate_probability(const Plan& plan, const Evidence& evidence) {
  Counts counts = evidence.counts;
  if (plan.quantity.is_complement) counts.successes = evidence.failures();
  Estimate result = share_of_successes(counts);
  if (!is_due(plan, evidence)) {
    result.bounds = beta_binomial_sequence(counts, plan.sequence_alpha());
    if (plan.uses_sprt()) result.method = "sprt";
  } else if (plan.goal.rule == Rule::Okamoto) {
    result.bounds = okamoto(counts, plan.fixed_alpha());
    result.method = "okamoto";
  } else {
    result.bounds = clopper_pearson(counts, plan.fixed_alpha());
    result.method = "clopper-pearson";
  }
  return result;
}

Sample highest_sample(const Evidence& evidence, double ceiling) {
  Moments moments;
  moments.add_copies(ceiling, evidence.counts.undecided);
  return evidence.with(moments);
}

Interval within(const Interval& interval, const Interval& range) {
  return {std::clamp(interval.lower, range.lower, range.upper),
          std::clamp(interval.upper, range.lower, range.upper)};
}

Interval range_of(const Quantity& quantity) {
  return quantity.is_reward ? Interval{quantity.floor, quantity.ceiling} : Interval{0, 1};
}

/// For a quantity whose range is infinite at one or both ends.
Estimate estimate_unbounded(const Plan& plan, const Evidence& evidence, const Interval& range) {
  const bool has_floor = std::isfinite(range.lower);
  const Sample sample =
      has_floor ? evidence.lowest_sample() : summarise(evidence.finished, evidence.counts.successes);
  Estimate result{.value = sample.mean,
                  .bounds = range,
                  .guarantee = Guarantee::OneSided,
                  .method = "betting-sequence",
                  .standard_error = sample.standard_error()};
  if (evidence.counts.undecided == 0 && evidence.counts.runs > 1) {
    result.approximate = within(student(sample, plan.alpha()), range);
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

  const Sample lowest = evidence.lowest_sample();
  Estimate result{
      .value = lowest.mean, .method = "betting-sequence", .standard_error = lowest.standard_error()};
  if (is_due(plan, evidence) && plan.goal.rule == Rule::Dkw) {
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

Interval student_of_weighted(const Plan& plan, const Evidence& evidence) {
  return {student(evidence.lowest_sample(), plan.alpha()).lower,
          student(evidence.with(evidence.at_most), plan.alpha()).upper};
}

/// The weighted samples and the plain runs each give sound bounds with alpha / 2, and these are intersected.
/// Student's t interval is added only when there are enough samples and they are not all equal.
Estimate estimate_weighted(const Plan& plan, const Evidence& evidence) {
  const double alpha = plan.alpha() / 2;
  Estimate plain = share_of_successes(evidence.plain);
  plain.bounds = beta_binomial_sequence(evidence.plain, alpha);
  if (is_contradicted(plan, evidence)) return plain;

  const Interval range{0, plan.quantity.ceiling};
  const Sample lowest = evidence.lowest_sample();
  Estimate result{.value = std::min(lowest.mean, 1.0),
                  .bounds = within({betting_sequence(lowest, range, alpha).lower,
                                    betting_sequence(evidence.with(evidence.at_most), range, alpha).upper},
                                   plain.bounds),
                  .method = plan.quantity.sampling == Sampling::Splitting ? "splitting" : "failure-biasing",
                  .standard_error = lowest.standard_error()};
  if (evidence.counts.runs >= fewest_for_student(plan.quantity.sampling) && lowest.deviation != 0) {
    result.guarantee = Guarantee::Approximate;
    result.sound = result.bounds;
    result.bounds = within(student_of_weighted(plan, evidence), result.bounds);
    result.approximate = result.bounds;
  }
  // The bounds from the plain runs may exclude the mean of the weighted samples.
  result.value = std::min(std::max(result.value, result.bounds.lower), result.bounds.upper);
  return result;
}

/// If the step limit cut off any run, the remaining runs are a biased sample. The bounds are then trivial.
Estimate estimate_long_run(const Plan& plan, const Evidence& evidence) {
  const Interval range{plan.quantity.floor, plan.quantity.ceiling};
  const Sample sample = summarise(evidence.finished, evidence.counts.successes);
  Interval bounds = student(sample, plan.alpha());
  if (sample.deviation == 0 && plan.quantity.is_bounded()) {
    // All runs agree, but this fraction of runs could have another average and still not have been sampled.
    const double unseen = std::log(2 / plan.alpha()) / sample.size;
    bounds = {std::lerp(sample.mean, range.lower, unseen), std::lerp(sample.mean, range.upper, unseen)};
  }
  bounds = evidence.counts.undecided > 0 || sample.size < 2 ? range : within(bounds, range);
  return {.value = sample.mean,
          .bounds = bounds,
          .guarantee = Guarantee::Approximate,
          .method = "batch-means",
          .standard_error = sample.standard_error(),
          .approximate = bounds};
}

Estimate complement_of(Estimate estimate) {
  // Round outwards, because 1 - p loses the digits of a small p.
  const auto turn = [](const Interval& interval) {
    return within({std::nextafter(1 - interval.upper, 0.0), std::nextafter(1 - interval.lower, 1.0)}, {0, 1});
  };
  estimate.value = 1 - estimate.value;
  estimate.bounds = turn(estimate.bounds);
  if (estimate.approximate) estimate.approximate = turn(*estimate.approximate);
  if (estimate.sound) estimate.sound = turn(*estimate.sound);
  return estimate;
}

/// The value of one scheduler bounds the optimum on one side only. The other side is the end of the range.
Estimate optimum_beyond(Estimate attained, const Quantity& quantity) {
  const bool is_maximum = quantity.optimum == Optimum::Maximum;
  const Interval range = range_of(quantity);
  if (attained.guarantee == Guarantee::Exact && (is_maximum || range.width() == 0)) return attained;
  const auto beyond = [&](const Interval& interval) {
    return is_maximum ? Interval{interval.lower, range.upper} : Interval{range.lower, interval.upper};
  };
  if (std::isinf(is_maximum ? attained.bounds.lower : attained.bounds.upper) && attained.approximate) {
    attained.bounds = *attained.approximate;
    attained.guarantee = Guarantee::Approximate;
    attained.method = "student";
  }
  attained.bounds = beyond(attained.bounds);
  attained.guarantee = std::max(attained.guarantee, Guarantee::OneSided);
  attained.approximate.reset();
  if (attained.sound) attained.sound = beyond(*attained.sound);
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

Estimate estimate_mean(const Plan& plan, const Evidence& evidence) {
  const Quantity& quantity = plan.quantity;
  auto* method = quantity.is_reward ? estimate_reward : estimate_probability;
  if (quantity.sampling != Sampling::Plain)
    method = quantity.is_weighted() ? estimate_weighted : estimate_long_run;
  Estimate result = method(plan, evidence);
  result.confidence = plan.goal.confidence;
  if (plan.fixed_bounds && result.guarantee == Guarantee::Sound && !plan.is_classical()) {
    const Interval both = within(result.bounds, *plan.fixed_bounds);
    if (both.width() > 0) result.bounds = both;  // If they are disjoint, one is wrong. Keep the newer one.
  }
  return result;
}

Estimate estimate(const Plan& plan, const Evidence& evidence) {
  Estimate result = estimate_mean(plan, evidence);
  if (plan.quantity.is_complement) result = complement_of(result);
  return plan.quantity.optimum == Optimum::None ? result : optimum_beyond(result, plan.quantity);
}

Interval guaranteed_bounds(const Quantity& quantity, const Estimate& estimate) {
  if (estimate.guarantee != Guarantee::Approximate) return estimate.bounds;
  return estimate.sound.value_or(range_of(quantity));
}

bool is_estimate_meaningless(const Plan& plan, const Evidence& evidence) {
  if (evidence.counts.undecided == 0) return false;
  const Estimate mean = estimate_mean(plan, evidence);
  if (mean.guarantee == Guarantee::Exact) return false;
  const double gap = undecided_gap(plan.quantity, evidence);
  return evidence.counts.undecided == evidence.counts.runs ||
         (gap >= mean.bounds.width() / 2 && gap > std::abs(mean.value) / 10);
}

Interval plausible_range(const Counts& plain) {
  // This test only selects one of two estimates, so it uses none of the result's error probability.
  constexpr double alpha = 1e-3;
  return clopper_pearson(plain, alpha);
}

bool is_contradicted(const Plan& plan, const Evidence& evidence) {
  if (evidence.plain.runs == 0 || evidence.counts.runs < 2) return false;
  const Interval claimed = student_of_weighted(plan, evidence);
  const Interval plausible = plausible_range(evidence.plain);
  return claimed.upper < std::max(plausible.lower, plan.quantity.least_plausible) ||
         plausible.upper < claimed.lower;
}

bool is_dominated(const Evidence& evidence) {
  const Sample sample = evidence.lowest_sample();
  return evidence.greatest > sample.mean * sample.size / 10;
}

std::uint64_t fewest_for_student(Sampling sampling) {
  return sampling == Sampling::Splitting || sampling == Sampling::Batches ? 128 : 8192;
}

double undecided_gap(const Quantity& quantity, const Evidence& evidence) {
  const Counts& counts = evidence.counts;
  if (counts.undecided == 0) return 0;
  if (quantity.is_proportion())
    return static_cast<double>(counts.undecided) / static_cast<double>(counts.runs);
  if (quantity.is_weighted()) return evidence.with(evidence.at_most).mean - evidence.lowest_sample().mean;
  if (!quantity.is_bounded() || quantity.sampling == Sampling::Batches) return infinity;
  return highest_sample(evidence, quantity.ceiling).mean - evidence.lowest_sample().mean;
}

}  // namespace assay::stats
