// Assembles a check's section of the HTML page from its tables, its figures and their explanations.

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "report/check/check_details.h"
#include "report/check/check_diagnostics.h"
#include "report/check/check_figures.h"
#include "report/check/check_presenter.h"
#include "report/check/check_text.h"
#include "report/text/number_format.h"

namespace assay::report {
namespace {

constexpr std::size_t max_details_on_page = 100;

/// Explains each kind of guarantee among the results, for a reader who is not a statistician.
Html explain_guarantees(const CheckView& check) {
  const stats::SamplingGoal& goal = check.job.request().goal;
  std::set<stats::Guarantee> given;
  for (const smc::QueryResult& result : check.results) {
    if (result.error.empty()) given.insert(result.estimate.guarantee);
  }
  const std::array meanings{
      std::string("The value follows with certainty, and owes nothing to the luck of the sample."),
      fmt::format(
          "Whatever the model, a campaign has a chance of at least {} of giving an interval that "
          "holds the true value.{}",
          stats::format_confidence(goal.confidence),
          goal.method >= stats::IntervalMethod::Okamoto ? "" : " That is so even if it was stopped early."),
      std::string(
          "One bound is sound. No sample could give the other, so it is the end of what is possible."),
      std::string("The interval holds only as far as the sample is typical. It is no guarantee.")};
  Html items;
  for (const stats::Guarantee guarantee : given)
    items +=
        html("<dt>{}<dd>{}\n", badge(name_of(guarantee)), meanings.at(static_cast<std::size_t>(guarantee)));
  if (std::ranges::any_of(check.results, &smc::QueryResult::is_boolean))
    items += html(
        "<dt>verdict<dd>It rests on sound bounds alone, and is undecided where those do not settle it. An "
        "approximate interval only says to which side it leans.\n");
  if (std::ranges::any_of(check.job.query_states(), [](const smc::QueryState& query_state) {
        return query_state.tally.statistics.counts.undecided > 0;
      }))
    items += html("<dt>undecided<dd>Runs that ended with no answer. The interval allows for either.\n");
  if (const double bound = check.job.request().reward_bound; std::isfinite(bound))
    items += html(
        "<dt>rewards<dd>Their upper bounds rest on the word of --reward-bound, that no run earns more than "
        "{}.\n",
        fmt::to_string(bound));
  return html("<dl>{}</dl>\n", items) + paragraph(describe_guarantees(check.job, check.results));
}

Html list_details(const CheckView& check) {
  std::string text;
  std::size_t count = 0;
  for (std::size_t query = 0; query < check.results.size() && count < max_details_on_page; ++query) {
    const std::string details = describe_details(check.job, query);
    count += details.empty() ? 0 : 1;
    text += details;
  }
  const Html all =
      listing(text) +
      paragraph(count == max_details_on_page ? "Any others are in the result file and with --json." : "");
  return count > 3 ? collapsible(pluralize(count, "result"), all) : all;
}

Html list_properties(const smc::QuerySet& query_set) {
  std::vector<TextRow> rows;
  for (const frontends::Property& property : query_set.properties()) {
    if (!property.is_term && property.label() != property.text)
      rows.push_back({property.label(), property.text});
  }
  return definition_list(rows);
}

}  // namespace

Html job_section(const smc::CheckJob& job, const std::string& simulate) {
  const CheckView check{job, job.results()};
  return paragraph(describe_input(job)) + table(table_rows(job, SIZE_MAX)) + explain_guarantees(check) +
         draw_results(check) + diagnostics_block(describe_diagnostics(job, simulate)) +
         subsection("Properties", list_properties(job.query_set())) +
         subsection("Distributions", draw_distributions(check)) + subsection("Details", list_details(check)) +
         subsection("Runs to look at", draw_witnesses(check, simulate)) +
         subsection("Convergence", draw_convergence(check));
}

}  // namespace assay::report
