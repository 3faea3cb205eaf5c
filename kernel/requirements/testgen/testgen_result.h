#pragma once

#include "kernel/requirements/testgen/coverage.h"
#include "kernel/requirements/testgen/testgen_job.h"
#include "kernel/support/field_table.h"

/// The results of `assay testgen`, and their fields in JSON, HDF5, CSV, text and HTML. The JSON is also a
/// suite file, so a new field of a decision or a test must be made known to the reader in suite_json.cpp.
namespace assay::testgen {

using CoverageMetrics = std::vector<CoverageTracker::CoverageMetric>;

/// Measures what the job's tests cover by replaying them, as `assay test` does.
CoverageMetrics measure_coverage(const TestgenJob& job);

/// One metric, with the assumptions under which its tests were made.
struct CoverageResult {
  const CoverageTracker::CoverageMetric& metric;
  std::vector<std::string> assumptions;
};

/// Something that a metric counts, and that no test covers.
struct UncoveredResult {
  std::string_view metric;
  const CoverageTracker::CoverageMetric::UncoveredItem& item;
};

/// A goal for which no test was found.
struct GapResult {
  const TestBatch& batch;
  const CoverageGap& gap;
};

std::vector<UncoveredResult> uncovered_results(const CoverageTracker::CoverageMetric& metric);
std::vector<GapResult> gap_results(const TestBatch& batch);

/// The JSON object `coverage`, which has a member for each metric.
Record coverage_record(const CoverageMetrics& coverage);

/// The text and CSV fields divide by the metric's total. So only JSON may be given a metric with nothing to
/// cover.
const FieldTable<CoverageResult>& coverage_fields();
const FieldTable<UncoveredResult>& uncovered_fields();
const FieldTable<GapResult>& gap_fields();
/// A test of one decision has exactly one step.
const FieldTable<TestCase>& unit_test_fields();
const FieldTable<TestCase>& sequence_fields();
/// The fields of the tests for one decision.
const FieldTable<TestBatch>& test_batch_fields();

}  // namespace assay::testgen
