#pragma once

#include "kernel/stats/estimate.h"

/// The stopping rules for sampling, and the verdict on a query's threshold.
namespace assay::stats {

/// Why sampling has stopped. Files store the numeric values.
enum class Standing : std::uint8_t {
  Sampling,
  GoalMet,
  CapInTheWay,  ///< Undecided runs keep the interval wider than the goal, however many runs are added.
  OutOfRuns,
  OutOfReach,    ///< The samples lie clearly on one side of the threshold, but no sound bound can prove it.
  Contradicted,  ///< Plain runs contradict the weighted samples, so more weighted samples would not help.
};

/// Applies the stopping rule. Call it at each look: see SamplingPlan::next_look.
Standing standing(const Plan& plan, const Evidence& evidence);

/// Returns whether the quantity satisfies its threshold, according to guaranteed bounds. Returns nothing if
/// that is undecided, or if there is no threshold.
std::optional<bool> verdict(const Plan& plan, const Evidence& evidence);
/// Returns the verdict that the approximate interval suggests. Returns nothing if there is no such interval,
/// or if it contains the threshold.
std::optional<bool> leaning(const Plan& plan, const Evidence& evidence);

/// Predicts the total number of runs, if that is possible.
std::optional<double> forecast_runs(const Plan& plan, const Evidence& evidence);

}  // namespace assay::stats
