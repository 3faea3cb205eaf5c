#pragma once

#include "kernel/jobs/check_request.h"
#include "kernel/jobs/job.h"

namespace assay::jobs {

/// Its units are those of a pilot and then runs, and its results are encoded Yields.
std::unique_ptr<Runner> make_check_runner(const CheckRequest& request);

}  // namespace assay::jobs
