#pragma once

#include "kernel/verify/jobs/verify_job.h"
#include "report/text/text_table.h"

/// A verification in words.
namespace assay::report {

/// At most `most` verdicts, under their headings.
std::vector<TextRow> table_rows(const verify::VerifyJob& job, std::size_t max_count);

/// The outcome must have a witness.
std::string describe_witness(const std::string& title, const verify::VerificationResult& result);

/// A table of at most `most` verdicts, and the runs behind them.
std::string describe_results(const verify::VerifyJob& job, std::size_t max_count);
/// Errors and faults, for standard error.
std::string describe_diagnostics(const verify::VerifyJob& job);
std::string describe_warnings(const verify::VerifyJob& job);

}  // namespace assay::report
