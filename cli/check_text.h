#pragma once

#include <string>

#include "kernel/jobs/check_job.h"

/// A check in words.
namespace assay::cli {

/// The label, and in a sweep the point.
std::string title_of(const jobs::CheckSubject& subject, std::size_t question);

/// A table of at most `most` results, and what their bounds mean.
std::string describe_results(const jobs::CheckJob& job, std::size_t most);

/// Errors and warnings, for standard error. `simulate_file` is the command that replays the job's runs
/// from its result file, if it has one.
std::string describe_troubles(const jobs::CheckJob& job, const std::optional<std::string>& simulate_file);

/// The current interval of a result that is still being narrowed, for a progress line.
std::string glimpse(const jobs::CheckJob& job);

}  // namespace assay::cli
