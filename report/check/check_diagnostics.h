#pragma once

#include <optional>
#include <string>

#include "kernel/smc/check_job.h"

/// The diagnostics that a check prints to standard error.
namespace assay::report {

/// Lists errors, faults, warnings and violations, each with the command that shows a run. `simulate_file` is
/// the command that replays the job's runs from its result file, if it has one.
std::string describe_diagnostics(const smc::CheckJob& job, const std::optional<std::string>& simulate_file);

}  // namespace assay::report
