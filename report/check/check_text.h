#pragma once

#include <string>

#include "kernel/smc/check_job.h"
#include "report/text/text_table.h"

/// Formats the results of a check as text and tables.
namespace assay::report {

/// Returns a title such as "queue.prism at N=20, seed 7".
std::string describe_input(const smc::CheckJob& job);

/// Returns a row of headings, and then at most `max_count` results.
std::vector<TextRow> table_rows(const smc::CheckJob& job, std::size_t max_count);

/// Explains what the bounds guarantee, with one line for each caveat.
std::string describe_guarantees(const smc::CheckJob& job, const std::vector<smc::QueryResult>& results);

/// Returns a table of at most `max_count` results, and explains what their bounds guarantee.
std::string describe_results(const smc::CheckJob& job, std::size_t max_count);

/// Describes the first query that is still being sampled, for the progress line.
std::string describe_current_work(const smc::CheckJob& job);

}  // namespace assay::report
