#include "report/text/coverage_text.h"

#include <fmt/format.h>

#include "kernel/requirements/testgen/test_replayer.h"

namespace assay::report {

CoverageMetrics coverage_of(const testgen::TestgenJob& job) {
  const testgen::TestBinding binding(job.instrumented_model());
  testgen::TestReplayer replayer(binding, 0);
  for (const testgen::TestCase& test : job.suite().cases) replayer.run(test);
  return replayer.coverage().metrics();
}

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
