#pragma once

#include "kernel/requirements/testgen/coverage.h"
#include "kernel/requirements/testgen/testgen_job.h"
#include "report/text/text_table.h"

/// What a suite covers.
namespace assay::report {

using CoverageMetrics = std::vector<testgen::CoverageTracker::CoverageMetric>;

/// Measured as `assay test` does, by replaying its suite.
CoverageMetrics coverage_of(const testgen::TestgenJob& job);

/// Under their headings.
std::vector<TextRow> table_rows(const CoverageMetrics& coverage);
std::string describe(const CoverageMetrics& coverage);

}  // namespace assay::report
