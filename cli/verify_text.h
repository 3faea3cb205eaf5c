#pragma once

#include "kernel/jobs/verify_job.h"

/// A verification in words.
namespace assay::cli {

/// A table of at most `most` verdicts, and the runs behind them.
std::string describe_results(const jobs::VerifyJob& job, std::size_t most);
/// Errors and faults, for standard error.
std::string describe_troubles(const jobs::VerifyJob& job);
std::string describe_misgivings(const jobs::VerifyJob& job);
/// How far the searches under way have come, for a progress line.
std::string glimpse(const jobs::LeafJob& job);

/// Each line behind the margin.
std::string indented(std::string_view lines, std::string_view margin);

}  // namespace assay::cli
