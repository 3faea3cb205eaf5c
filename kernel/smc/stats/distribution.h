#pragma once

#include <vector>

#include "kernel/smc/stats/sample_statistics.h"
#include "kernel/smc/stats/sampling_plan.h"

/// Estimates the distribution function and the quantiles of a reward or a hitting time. All bounds come from
/// one Dvoretzky-Kiefer-Wolfowitz (DKW) confidence band, so they hold simultaneously.
namespace assay::stats {

/// A run that never reaches the goal counts as an infinite value.
struct EmpiricalDistribution {
  /// One bin of the histogram. Its right edge is also a point of the cumulative distribution function.
  struct Step {
    Interval values;  ///< The smallest and the largest value in the bin.
    std::uint64_t count;
    double cumulative_fraction;  ///< The fraction of runs whose value is at most `values.upper`.
    Interval bounds;             ///< Bounds on the probability of such a value.
  };
  struct Quantile {
    double level, value;
    Interval bounds;
  };

  static constexpr std::size_t max_steps = 256;

  double margin = 1;  ///< The half-width of the band, before it is widened for undecided runs.
  std::vector<Step> steps;
  std::vector<Quantile> quantiles;
};

/// `cut_at` is given if runs were stopped at that time (censored). A run without a value might then have had
/// any larger value.
EmpiricalDistribution estimate_distribution(const SamplingPlan& plan, const SampleStatistics& statistics,
                                            std::optional<double> cut_at = {});

}  // namespace assay::stats
