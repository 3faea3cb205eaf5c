#pragma once

#include "kernel/job.h"
#include "kernel/smc/check_request.h"

namespace assay::smc {

/// Makes the worker's side of a check job. The runner computes pilot stages, scheduler trials and simulation
/// runs. Each of its results is an encoded vector of BatchResult, with one entry for each query of the
/// stream.
std::unique_ptr<JobRunner> make_check_runner(const CheckRequest& request);

}  // namespace assay::smc
