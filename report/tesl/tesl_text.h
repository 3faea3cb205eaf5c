#pragma once

#include "kernel/tesl/tesl_job.h"
#include "report/text/text_table.h"

/// What a TESL file says to its user.
namespace assay::report {

std::string describe_results(const tesl::TeslJob& job);

/// One sentence, or none if only formulas were checked. Not for a job that counts.
std::string describe_verdict(const tesl::TeslJob& job);

/// The counts of patterns, under their headings.
std::vector<TextRow> count_rows(const tesl::TeslJob& job);

}  // namespace assay::report
