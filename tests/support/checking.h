#pragma once

#include <string>

#include <functional>
#include "kernel/smc/check_job.h"

namespace assay::test {

/// 20,000 runs at a confidence that makes a miss a bug.
smc::CheckRequest request_for(const std::string& model, const std::string& properties,
                              const std::string& constants = {});

/// Works through a job on this thread, in batches of the given size, until it ends or has had `most` of them.
void work_on(
    Job& job, std::uint64_t batch = 4096, std::uint64_t most = UINT64_MAX,
    const std::function<void()>& after_each = [] {});

/// The same in one batch a strand, but it gives up when it is cancelled.
void work_on(Job& job, const std::atomic<bool>& cancelled);

/// Of the first question.
smc::QueryState check(const smc::CheckRequest& request);

/// What is said of bad input, before or during its runs. Empty if all goes well.
std::string error_of(const smc::CheckRequest& request);

/// The readable tables as text, with every bit of every number.
std::string answer_of(const Job& job);

}  // namespace assay::test
