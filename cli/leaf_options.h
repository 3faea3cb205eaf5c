#pragma once

#include "cli/options.h"
#include "kernel/jobs/argue_job.h"
#include "kernel/jobs/verify_job.h"

/// From what the user wrote to a verify or an argue job. Each function throws InputError.
namespace assay::cli {

jobs::Allowance read_allowance(const BudgetOptions& budget, const Option& runs = {});
std::unique_ptr<jobs::VerifyJob> make_job(const VerifyOptions& options);
/// `seed` is for when the options name none.
std::unique_ptr<jobs::ArgueJob> make_job(const ArgueOptions& options, std::uint64_t seed);

}  // namespace assay::cli
