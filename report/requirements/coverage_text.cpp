#include "report/requirements/coverage_text.h"

namespace assay::report {

std::vector<TextRow> table_rows(const CoverageMetrics& coverage) {
  std::vector<testgen::CoverageResult> results;
  for (const testgen::CoverageTracker::CoverageMetric& metric : coverage) {
    if (metric.total() > 0) results.push_back({metric});
  }
  return testgen::coverage_fields().text_table(results);
}

std::string describe(const CoverageMetrics& coverage) {
  const std::vector<TextRow> rows = table_rows(coverage);
  return rows.size() > 1 ? format_table(rows) : "";
}

}  // namespace assay::report
