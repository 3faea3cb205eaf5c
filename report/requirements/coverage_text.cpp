#include "report/requirements/coverage_text.h"

#include <fmt/format.h>

namespace assay::report {

std::vector<TextRow> table_rows(const CoverageMetrics& coverage) {
  std::vector<TextRow> rows{{"coverage", "covered", "share"}};
  for (const testgen::CoverageTracker::CoverageMetric& metric : coverage) {
    if (metric.total() == 0) continue;
    rows.push_back({metric.name == "mcdc" ? "MC/DC" : std::string(metric.name),
                    fmt::format("{} of {}", metric.covered, metric.total()),
                    fmt::format("{}%", 100 * metric.covered / metric.total())});
  }
  return rows;
}

std::string describe(const CoverageMetrics& coverage) {
  const std::vector<TextRow> rows = table_rows(coverage);
  return rows.size() > 1 ? format_table(rows) : "";
}

}  // namespace assay::report
