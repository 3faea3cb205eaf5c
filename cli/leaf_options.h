#pragma once

#include "cli/options.h"
#include "kernel/verify/jobs/argue_job.h"
#include "kernel/verify/jobs/verify_job.h"

/// From what the user wrote to a verify or an argue job. Each function throws InputError.
namespace assay::cli {

verify::ResourceLimits read_resource_limits(const ResourceOptions& budget, const OptionalValue& runs = {});
std::unique_ptr<verify::VerifyJob> make_job(const VerifyOptions& options);
/// `seed` is for when the options name none.
std::unique_ptr<verify::ArgueJob> make_job(const ArgueOptions& options, std::uint64_t seed);

}  // namespace assay::cli
