#pragma once

#include "kernel/requirements/testgen/testgen_result.h"
#include "report/text/text_table.h"

/// Formats the coverage of a test suite as a table, with a row for each metric: modes, transitions, guards,
/// branches and MC/DC.
namespace assay::report {

using testgen::CoverageMetrics;

/// Returns a row of headings, and then a row for each metric that has something to cover.
std::vector<TextRow> table_rows(const CoverageMetrics& coverage);
std::string describe(const CoverageMetrics& coverage);

}  // namespace assay::report
