#pragma once

#include <string>

#include "kernel/smc/check_job.h"

namespace assay::report {

/// What a row of the table has no room for: a scheduler, how a rare event was found, a distribution. Often
/// nothing.
std::string describe_details(const smc::CheckJob& job, std::size_t query);

}  // namespace assay::report
