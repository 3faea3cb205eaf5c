#pragma once

#include "kernel/smc/stats/estimate.h"

/// The stopping rules for sampling, and the verdict on a query's threshold. estimate.h defines undecided
/// runs, plain runs and weighted samples.
namespace assay::stats {

/// Why sampling has stopped. Files store the numeric values.
enum class StopReason : std::uint8_t {
  NotStopped,
  GoalMet,
  TooManyUndecided,  ///< Undecided runs keep the interval wider than the goal, however many runs are added.
  OutOfRuns,
  ThresholdUnprovable,  ///< The samples lie clearly on one side of the threshold, but no sound bound can
                        ///< prove it.
  /// Ordinary Monte Carlo runs contradict the samples of a rare-event method, so more of those samples would
  /// not help.
  Contradicted,
};

/// Applies the stopping rule. Call it only at the numbers of runs that SamplingPlan::next_look gives.
StopReason stop_reason(const SamplingPlan& plan, const SampleStatistics& statistics);

/// Returns whether the quantity satisfies its threshold, according to guaranteed bounds. Returns nothing if
/// that is undecided, or if there is no threshold.
std::optional<bool> threshold_verdict(const SamplingPlan& plan, const SampleStatistics& statistics);
/// Returns the verdict that the approximate interval suggests. Returns nothing if there is no such interval,
/// or if it contains the threshold.
std::optional<bool> approximate_verdict(const SamplingPlan& plan, const SampleStatistics& statistics);

/// Predicts the total number of runs, if that is possible.
std::optional<double> forecast_runs(const SamplingPlan& plan, const SampleStatistics& statistics);

}  // namespace assay::stats
