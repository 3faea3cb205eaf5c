#pragma once

#include <vector>

#include "kernel/stats/evidence.h"
#include "kernel/stats/plan.h"

namespace assay::stats {

/// Of a reward, or of the time at which a goal is reached. That is infinite in a run that misses the goal.
/// All bounds come from one band (Dvoretzky, Kiefer and Wolfowitz), so they hold together.
struct Distribution {
  /// A bar of the histogram, and at its right edge a point of the curve.
  struct Step {
    Interval values;  ///< The least and the greatest in it.
    std::uint64_t count;
    double share;     ///< Of the runs with a value up to the greatest.
    Interval bounds;  ///< On the probability of that.
  };
  struct Quantile {
    double level, value;
    Interval bounds;
  };

  static constexpr std::size_t max_steps = 256;

  double margin = 1;  ///< The band's half-width, without what undecided runs add.
  std::vector<Step> steps;
  std::vector<Quantile> quantiles;
};

/// With `cut_at`, a run without a value was cut off then, and might have had a later one.
Distribution distribution(const Plan& plan, const Evidence& evidence, std::optional<double> cut_at = {});

}  // namespace assay::stats
