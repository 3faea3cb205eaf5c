#pragma once

#include <optional>

#include "kernel/base/stopwatch.h"
#include "kernel/jobs/job.h"

/// Estimates the cost of a job from a short trial, for `assay run --dry-run`.
namespace assay::coordinator {

/// Both estimates are absent if the end of the job cannot be predicted.
struct Forecast {
  std::optional<double> units;
  std::optional<Seconds> core_time;
};

/// Runs some of the job's streams on one core for about a second, and extrapolates. The results of the trial
/// are merged into the job.
Forecast forecast(jobs::Job& job);

}  // namespace assay::coordinator
