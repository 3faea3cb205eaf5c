#pragma once

#include <string>

#include "kernel/smc/check_job.h"

/// The details of a result that do not fit in its row of the table.
namespace assay::report {

/// Describes the query's scheduler, rare-event method or distribution. The text is empty for most queries.
std::string describe_details(const smc::CheckJob& job, std::size_t query);

}  // namespace assay::report
