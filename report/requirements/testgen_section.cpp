// Writes the part of the HTML page for `assay testgen`: the coverage, the *gaps* (goals for which no test was
// found) and the tests. `job_section` is declared in testgen_presenter.h.

#include "report/requirements/coverage_text.h"
#include "report/requirements/testgen_presenter.h"
#include "report/requirements/testgen_text.h"
#include "report/text/number_format.h"

namespace assay::report {
namespace {

Html list_gaps(const testgen::TestgenJob& job) {
  std::vector<testgen::GapResult> gaps;
  for (const testgen::TestBatch& batch : job.batches())
    std::ranges::copy(gap_results(batch), std::back_inserter(gaps));
  return table(testgen::gap_fields().text_table(gaps));
}

Html list_uncovered(const CoverageMetrics& coverage) {
  std::vector<testgen::UncoveredResult> items;
  for (const testgen::CoverageTracker::CoverageMetric& metric : coverage)
    std::ranges::copy(uncovered_results(metric), std::back_inserter(items));
  if (items.empty()) return {};
  return collapsible(fmt::format("The {} that no test covers", pluralize(items.size(), "item")),
                     table(testgen::uncovered_fields().text_table(items)));
}

}  // namespace

Html job_section(const testgen::TestgenJob& job) {
  const CoverageMetrics coverage = measure_coverage(job);
  std::string tests;
  for (const testgen::TestBatch& batch : job.batches()) tests += describe_batch(job, batch);
  return list_assumptions(job.request().assumptions) + paragraph(describe_size(job)) +
         table(table_rows(coverage)) + list_uncovered(coverage) + subsection("Gaps", list_gaps(job)) +
         subsection("Tests",
                    job.batches().size() > 3 ? collapsible("All of them", listing(tests)) : listing(tests));
}

}  // namespace assay::report
