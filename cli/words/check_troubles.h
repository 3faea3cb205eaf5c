#pragma once

#include <optional>
#include <string>

#include "kernel/jobs/check_job.h"

/// What a user should know of a check besides its numbers, for standard error.
namespace assay::cli {

/// Errors, faults, warnings and violations, each with the command that shows a run. `simulate_file` is the
/// command that replays the job's runs from its result file, if it has one.
std::string describe_troubles(const jobs::CheckJob& job, const std::optional<std::string>& simulate_file);

}  // namespace assay::cli
