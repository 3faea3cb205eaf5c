#pragma once

#include "kernel/verify/jobs/verify_job.h"
#include "report/text/text_table.h"

/// Formats the results of `assay verify` as text.
namespace assay::report {

/// Returns a row of headings, and then at most `max_count` verdicts.
std::vector<TextRow> table_rows(const verify::VerifyJob& job, std::size_t max_count);

/// The result must have a witness.
std::string describe_witness(const std::string& title, const verify::VerificationResult& result);

/// Returns a table of at most `max_count` verdicts, followed by their witnesses.
std::string describe_results(const verify::VerifyJob& job, std::size_t max_count);
/// Lists errors and faults, for standard error.
std::string describe_diagnostics(const verify::VerifyJob& job);
std::string describe_warnings(const verify::VerifyJob& job);

}  // namespace assay::report
