#pragma once

#include <optional>

#include "kernel/job.h"
#include "kernel/support/stopwatch.h"

/// Estimates the cost of a job from a short trial, for `assay run --dry-run`.
namespace assay::coordinator {

/// Both estimates are absent if the end of the job cannot be predicted.
struct CostForecast {
  std::optional<double> units;
  std::optional<Seconds> core_time;
};

/// Runs some of the job's streams on one core for about a second, and extrapolates. The results of the trial
/// are merged into the job.
CostForecast forecast_cost(Job& job);

}  // namespace assay::coordinator
