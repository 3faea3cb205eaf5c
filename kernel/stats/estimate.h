#pragma once

#include <optional>
#include <string_view>

#include "kernel/stats/plan.h"

namespace assay::stats {

enum class Guarantee : std::uint8_t {
  Exact,
  Sound,        ///< The bounds are wrong with probability at most 1 - confidence.
  OneSided,     ///< So is the finite bound; no sample could give the other.
  Approximate,  ///< No sample could give either, so the bounds are Student's.
};

std::string_view name_of(Guarantee guarantee);

/// A number never travels without what may be said of it.
struct Estimate {
  double value = 0;
  Interval bounds;
  Guarantee guarantee = Guarantee::Sound;
  std::string_view method;
  double confidence = 0;
  double standard_error = 0;            ///< Describes the sample, and guarantees nothing.
  std::optional<Interval> approximate;  ///< Student's, where there are no two sound bounds.
};

/// What can be said now. The evidence must be that of runs 0 to n - 1, with no gap.
Estimate estimate(const Plan& plan, const Evidence& evidence);

/// Stored in files by number.
enum class Standing : std::uint8_t {
  Sampling,
  GoalMet,
  CapInTheWay,  ///< Undecided runs keep the interval wider than the goal, however many more are made.
  OutOfRuns,
};

/// Whether to stop. To be asked at each look.
Standing standing(const Plan& plan, const Evidence& evidence);

/// A guess at how many runs there will be in all, if one can be made.
std::optional<double> forecast_runs(const Plan& plan, const Evidence& evidence);

}  // namespace assay::stats
