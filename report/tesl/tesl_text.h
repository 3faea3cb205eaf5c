#pragma once

#include "kernel/tesl/tesl_job.h"
#include "report/text/text_table.h"

/// Formats the results of `assay tesl` as text. A *pattern* says which clocks tick at each instant of a run,
/// and leaves out the times.
namespace assay::report {

std::string describe_results(const tesl::TeslJob& job);

/// Returns one sentence, or nothing if only formulas were checked. The job must not be one that counts
/// patterns.
std::string describe_verdict(const tesl::TeslJob& job);

/// Returns a row of headings, and then the counts of patterns.
std::vector<TextRow> count_rows(const tesl::TeslJob& job);

}  // namespace assay::report
