#pragma once

#include "kernel/jobs/check_request.h"
#include "kernel/jobs/job.h"

namespace assay::jobs {

/// Makes the worker's side of a check job. The runner computes pilot stages, scheduler trials and simulation
/// runs. Each of its results is an encoded vector of BatchResult, with one entry for each query of the
/// stream.
std::unique_ptr<Runner> make_check_runner(const CheckRequest& request);

}  // namespace assay::jobs
