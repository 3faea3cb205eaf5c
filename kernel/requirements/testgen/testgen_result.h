#pragma once

#include "kernel/requirements/testgen/coverage.h"
#include "kernel/requirements/testgen/testgen_job.h"
#include "kernel/support/field_table.h"

/// The results of `assay testgen`, and their fields in JSON, HDF5 and CSV. The JSON is also a suite file, so
/// a new field of a decision or a test must be made known to the reader in suite_json.cpp.
namespace assay::testgen {

using CoverageMetrics = std::vector<CoverageTracker::CoverageMetric>;

/// Measures what the job's tests cover by replaying them, as `assay test` does.
CoverageMetrics measure_coverage(const TestgenJob& job);

/// The JSON object `coverage`, which has a member for each metric.
Record coverage_record(const CoverageMetrics& coverage);

/// The fields of the tests for one decision.
const FieldTable<TestBatch>& test_batch_fields();

}  // namespace assay::testgen
