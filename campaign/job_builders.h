#pragma once

#include <memory>

#include "campaign/job_options.h"
#include "campaign/message_sink.h"
#include "kernel/job.h"

/// Builds each kind of job but the check from the user's options. Each function reads the files that the
/// options name, and throws InputError. `default_seed` applies if the options have no seed.
namespace assay::campaign {

std::unique_ptr<Job> make_job(const VerifyOptions& options, MessageSink& messages);
std::unique_ptr<Job> make_job(const ArgueOptions& options, std::uint64_t default_seed, MessageSink& messages);
/// For these two jobs the default seed is 0, because users expect the same run and the same tests each time.
std::unique_ptr<Job> make_job(const TeslOptions& options);
std::unique_ptr<Job> make_job(const TestgenOptions& options, MessageSink& messages);

}  // namespace assay::campaign
