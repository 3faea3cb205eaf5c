#pragma once

#include <optional>
#include <string_view>

#include "kernel/smc/stats/sample_statistics.h"
#include "kernel/smc/stats/sampling_plan.h"

/// Computes a point estimate and a confidence interval from sample statistics. It chooses the method that
/// fits the plan and the quantity. docs/reference/statistics.md describes the methods.
///
/// A *plain* run is an ordinary Monte Carlo run of the unchanged model. A *weighted* sample comes from a
/// method for rare events: importance splitting or failure biasing. A run is *undecided* if it was cut off,
/// for example by the step limit, before its outcome was known. `alpha` is the probability that an interval
/// is wrong.
namespace assay::stats {

enum class Guarantee : std::uint8_t {
  Exact,
  Sound,        ///< The bounds are wrong with probability at most 1 - confidence.
  OneSided,     ///< One bound is sound. No sample could give the other.
  Approximate,  ///< The bounds are Student's t interval, which is valid only if the sample is representative.
};

std::string_view name_of(Guarantee guarantee);

/// A value together with its bounds, their guarantee, and the method that gave them.
struct Estimate {
  double value = 0;
  Interval bounds;
  Guarantee guarantee = Guarantee::Sound;
  std::string_view method;
  double confidence = 0;
  double standard_error = 0;            ///< It describes the sample, and guarantees nothing.
  std::optional<Interval> approximate;  ///< Student's t interval, if there is no two-sided sound one.
  std::optional<Interval> sound;        ///< A sound interval, if one exists beside approximate `bounds`.
};

/// Estimates the expected value of one sample. The statistics must cover samples 0 to n - 1 without a gap.
Estimate estimate_mean(const SamplingPlan& plan, const SampleStatistics& statistics);
/// Estimates the quantity itself, which may be the complement of that mean or an optimum over schedulers.
Estimate estimate(const SamplingPlan& plan, const SampleStatistics& statistics);

/// Returns the narrowest bounds of the estimate that are not approximate. They may be the quantity's whole
/// range.
Interval guaranteed_bounds(const EstimatedQuantity& quantity, const Estimate& estimate);

/// Whether undecided runs cause at least half of the interval's width and could move the value by over 10%.
bool is_estimate_meaningless(const SamplingPlan& plan, const SampleStatistics& statistics);

/// Returns the probabilities that are consistent with the counts of some plain Monte Carlo runs.
Interval plausible_range(const OutcomeCounts& plain);
/// Whether plain runs rule out the whole interval of the weighted samples. If so, the estimate uses only the
/// plain runs.
bool is_contradicted_by_plain_runs(const SamplingPlan& plan, const SampleStatistics& statistics);

/// Whether one weighted sample exceeds a tenth of the total, which suggests that larger ones are missing.
bool is_dominated_by_one_sample(const SampleStatistics& statistics);

/// Student's t interval may stop sampling only after this many samples, because a few equal values make it
/// misleadingly narrow.
std::uint64_t min_samples_for_student(SamplingMethod sampling);

/// Returns the part of the width of the interval of `estimate_mean` that undecided runs cause.
double undecided_gap(const EstimatedQuantity& quantity, const SampleStatistics& statistics);

}  // namespace assay::stats
