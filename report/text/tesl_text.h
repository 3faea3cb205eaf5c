#pragma once

#include "kernel/tesl/tesl_job.h"
#include "report/text/text_table.h"

/// What a TESL file says to its user.
namespace assay::report {

std::string describe_results(const tesl::TeslJob& job);

/// One sentence, or none if only formulas were checked. Not for a job that counts.
std::string describe_verdict(const tesl::TeslJob& job);

/// Counts of patterns, under their headings.
std::vector<TextRow> table_rows(const std::vector<tesl::LevelStatistics>& counts);
/// For the progress line.
std::string describe_current_work(const tesl::TeslJob& job);
bool session_has_violation(const tesl::TeslSession& session);

}  // namespace assay::report
