// Writes the part of the HTML page for `assay verify`: the table of verdicts, the formulas, and a chart of
// each counterexample. `job_section` is declared in verify_presenter.h.

#include <fmt/format.h>

#include "report/html/figure_list.h"
#include "report/html/run_figure.h"
#include "report/verify/leaf_presenter.h"
#include "report/verify/verify_presenter.h"
#include "report/verify/verify_text.h"

namespace assay::report {

Html job_section(const verify::VerifyJob& job) {
  std::vector<TextRow> formulas;
  for (std::size_t query = 0; query < job.query_count() && job.point(query) == 0; ++query) {
    const frontends::Property& property = job.property(query);
    if (property.label() != property.text) formulas.push_back({property.label(), property.text});
  }
  FigureList runs(max_runs_drawn);
  for (std::size_t query = 0; query < job.query_count(); ++query) {
    const verify::VerificationResult result = job.result(query);
    if (!result.witness) continue;
    runs.add([&] {
      return listing(describe_witness(job.title(query), result)) +
             draw_counterexample(*counterexample_of(job, query), job.title(query), job.property(query).text);
    });
  }
  return paragraph(job.grid().size() == 1 && !job.grid().axes().empty() ? "At " + job.grid().format_point(0)
                                                                        : "") +
         list_assumptions(job.request().assumptions) + table(table_rows(job, SIZE_MAX)) +
         paragraph(fmt::format("These verdicts are about all {}, and none is sampled. One that is unknown "
                               "says only what its remark does.",
                               job.request().assumptions.empty() ? "runs of the model" : "of those runs")) +
         diagnostics_block(describe_warnings(job) + describe_diagnostics(job)) +
         subsection("Properties", definition_list(formulas)) +
         subsection("Counterexamples and witnesses", runs.html());
}

}  // namespace assay::report
