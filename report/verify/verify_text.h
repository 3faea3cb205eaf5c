#pragma once

#include "kernel/verify/jobs/verify_job.h"
#include "report/text/text_table.h"

/// Formats the results of `assay verify` as text.
namespace assay::report {

/// Returns a row of headings, and then at most `max_count` verdicts.
std::vector<TextRow> table_rows(const verify::VerifyJob& job, std::size_t max_count);

/// Returns a heading and the states of the result's witness, which is a counterexample, an example or a run
/// to a fault. The result must have one.
std::string describe_witness(const std::string& title, const verify::VerificationResult& result);

/// Returns a table of at most `max_count` verdicts, followed by their witnesses.
std::string describe_results(const verify::VerifyJob& job, std::size_t max_count);
/// Lists errors and faults, for standard error.
std::string describe_diagnostics(const verify::VerifyJob& job);
std::string describe_warnings(const verify::VerifyJob& job);

}  // namespace assay::report
