#pragma once

#include <string>

#include "kernel/smc/check_job.h"
#include "report/text/text_table.h"

/// A check in words.
namespace assay::report {

/// "queue.prism at N=20, seed 7"
std::string describe_input(const smc::CheckJob& job);

/// At most `most` results, under their headings.
std::vector<TextRow> table_rows(const smc::CheckJob& job, const std::vector<smc::QueryResult>& results,
                                std::size_t max_count);

/// What the bounds mean, a line for each thing to know.
std::string describe_guarantees(const smc::CheckJob& job, const std::vector<smc::QueryResult>& results);

/// A table of at most `most` results, and what their bounds mean.
std::string describe_results(const smc::CheckJob& job, std::size_t max_count);

/// The current interval of a result that is still being narrowed, for a progress line.
std::string describe_current_work(const smc::CheckJob& job);

}  // namespace assay::report
