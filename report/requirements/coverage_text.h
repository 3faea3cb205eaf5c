#pragma once

#include "kernel/requirements/testgen/testgen_result.h"
#include "report/text/text_table.h"

/// What a suite covers.
namespace assay::report {

using testgen::CoverageMetrics;

/// Under their headings.
std::vector<TextRow> table_rows(const CoverageMetrics& coverage);
std::string describe(const CoverageMetrics& coverage);

}  // namespace assay::report
