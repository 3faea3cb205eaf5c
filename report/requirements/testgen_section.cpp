#include "report/requirements/coverage_text.h"
#include "report/requirements/testgen_presenter.h"
#include "report/requirements/testgen_text.h"
#include "report/text/number_format.h"

namespace assay::report {
namespace {

Html list_gaps(const testgen::TestgenJob& job) {
  std::vector<TextRow> rows{{"place", "what", "standing", "reason"}};
  for (const testgen::TestBatch& batch : job.batches()) {
    for (const auto& [what, reason, is_proven] : batch.gaps)
      rows.push_back({batch.summary.location, what, is_proven ? "proven impossible" : "open", reason});
  }
  return table(rows);
}

Html list_uncovered(const CoverageMetrics& coverage) {
  std::vector<TextRow> rows{{"measure", "place", "what"}};
  for (const testgen::CoverageTracker::CoverageMetric& metric : coverage) {
    for (const auto& [what, span] : metric.missing)
      rows.push_back({std::string(metric.name), format_location(span), what});
  }
  return rows.size() > 1
             ? collapsible(fmt::format("The {} that no test covers", pluralize(rows.size() - 1, "item")),
                           table(rows))
             : Html();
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
