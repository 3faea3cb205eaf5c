#pragma once

#include "kernel/stats/estimate.h"

/// When to stop, and what can then be said of a threshold.
namespace assay::stats {

/// Stored in files by number.
enum class Standing : std::uint8_t {
  Sampling,
  GoalMet,
  CapInTheWay,  ///< Undecided runs keep the interval wider than the goal, however many more are made.
  OutOfRuns,
  OutOfReach,    ///< The threshold seems to lie on the side that has no bound.
  Contradicted,  ///< Plain runs rule out what the weighted samples say, so more of those would not help.
};

/// To be asked at each look.
Standing standing(const Plan& plan, const Evidence& evidence);

/// Whether the quantity's threshold holds, by guaranteed bounds. Nothing if that is undecided, or if it has
/// none.
std::optional<bool> verdict(const Plan& plan, const Evidence& evidence);
/// What the verdict would be if the approximate interval could be trusted. Nothing if there is no such
/// interval, or the threshold is within it.
std::optional<bool> leaning(const Plan& plan, const Evidence& evidence);

/// A guess at how many runs there will be in all, if one can be made.
std::optional<double> forecast_runs(const Plan& plan, const Evidence& evidence);

}  // namespace assay::stats
