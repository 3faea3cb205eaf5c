#pragma once

#include <optional>

#include "kernel/base/stopwatch.h"
#include "kernel/jobs/job.h"

namespace assay::coordinator {

/// Guesses, both absent if the job has no end in sight.
struct Forecast {
  std::optional<double> units;
  std::optional<Seconds> core_time;
};

/// Tries some strands of a job on one core, for about a second. The job absorbs what they yield.
Forecast forecast(jobs::Job& job);

}  // namespace assay::coordinator
