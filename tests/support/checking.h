#pragma once

#include <string>

#include <functional>
#include "kernel/smc/check_job.h"

/// Runs jobs on the test's own thread, without a coordinator or workers.
namespace assay::test {

/// Returns a request for 20,000 runs of a PRISM model. Its confidence is so high that an interval which
/// misses the true value indicates a bug.
smc::CheckRequest request_for(const std::string& model, const std::string& properties,
                              const std::string& constants = {});

/// Runs the job in batches of the given size, until it ends or has had `most` batches.
void work_on(
    Job& job, std::uint64_t batch = 4096, std::uint64_t most = UINT64_MAX,
    const std::function<void()>& after_each = [] {});

/// Runs the job with batches of unlimited size, and gives up when `cancelled` is set.
void work_on(Job& job, const std::atomic<bool>& cancelled);

/// Runs the check, and returns the state of its first query.
smc::QueryState check(const smc::CheckRequest& request);

/// Returns the error that the check reports before or during its runs, or an empty string.
std::string error_of(const smc::CheckRequest& request);

/// Returns the job's result tables as text, with numbers at full precision. It omits the state for resuming.
std::string answer_of(const Job& job);

}  // namespace assay::test
