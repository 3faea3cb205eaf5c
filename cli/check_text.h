#pragma once

#include <string>

#include "kernel/jobs/check_job.h"

/// A check in words.
namespace assay::cli {

/// The label, and the point and the horizon if there are several.
std::string title_of(const jobs::CheckSubject& subject, std::size_t question);

/// A table of at most `most` results, and what their bounds mean.
std::string describe_results(const jobs::CheckJob& job, std::size_t most);

/// The current interval of a result that is still being narrowed, for a progress line.
std::string glimpse(const jobs::CheckJob& job);

}  // namespace assay::cli
