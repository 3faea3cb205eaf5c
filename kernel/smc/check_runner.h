#pragma once

#include "kernel/job.h"
#include "kernel/smc/check_request.h"

namespace assay::smc {

/// Makes the worker's side of a check job. The runner computes simulation runs, and the pilot stages and
/// scheduler trials that tune a method before them. Each such result is an encoded vector of BatchResult,
/// with one entry for each query of the stream. For a task of the numerical engine, it is a vector of
/// SolvedQuery.
std::unique_ptr<JobRunner> make_check_runner(const CheckRequest& request);

}  // namespace assay::smc
