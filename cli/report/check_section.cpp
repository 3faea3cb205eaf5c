#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "cli/report/check_figures.h"
#include "cli/report/sections.h"
#include "cli/words/check_details.h"
#include "cli/words/check_text.h"
#include "cli/words/check_troubles.h"
#include "cli/words/figures.h"

namespace assay::cli::report {
namespace {

constexpr std::size_t most_details = 100;

/// What each guarantee among the results means, for a reader who is no statistician.
Html explain_guarantees(const Check& check) {
  const stats::Goal& goal = check.job.request().goal;
  std::set<stats::Guarantee> given;
  for (const jobs::Finding& finding : check.findings) {
    if (finding.error.empty()) given.insert(finding.estimate.guarantee);
  }
  const std::array meanings{
      std::string("The value follows with certainty, and owes nothing to the luck of the sample."),
      fmt::format("Whatever the model, a campaign has a chance of at least {} of giving an interval that "
                  "holds the true value.{}",
                  spell_confidence(goal.confidence),
                  goal.rule >= stats::Rule::Okamoto ? "" : " That is so even if it was stopped early."),
      std::string(
          "One bound is sound. No sample could give the other, so it is the end of what is possible."),
      std::string("The interval holds only as far as the sample is typical. It is no guarantee.")};
  Html items;
  for (const stats::Guarantee guarantee : given)
    items +=
        html("<dt>{}<dd>{}\n", badge(name_of(guarantee)), meanings.at(static_cast<std::size_t>(guarantee)));
  if (std::ranges::any_of(check.findings, &jobs::Finding::is_claim))
    items += html(
        "<dt>verdict<dd>It rests on sound bounds alone, and is undecided where those do not settle it. An "
        "approximate interval only says to which side it leans.\n");
  if (std::ranges::any_of(check.job.inquiries(), [](const jobs::Inquiry& inquiry) {
        return inquiry.tally.evidence.counts.undecided > 0;
      }))
    items += html("<dt>undecided<dd>Runs that ended with no answer. The interval allows for either.\n");
  if (const double bound = check.job.request().reward_bound; std::isfinite(bound))
    items += html(
        "<dt>rewards<dd>Their upper bounds rest on the word of --reward-bound, that no run earns more than "
        "{}.\n",
        fmt::to_string(bound));
  return html("<dl>{}</dl>\n", items) + paragraph(describe_guarantees(check.job, check.findings));
}

Html list_details(const Check& check) {
  std::string text;
  std::size_t count = 0;
  for (std::size_t question = 0; question < check.findings.size() && count < most_details; ++question) {
    const std::string details = describe_details(check.job, question);
    count += details.empty() ? 0 : 1;
    text += details;
  }
  const Html all =
      listing(text) +
      paragraph(count == most_details ? "Any others are in the result file and with --json." : "");
  return count > 3 ? folded(count_of(count, "result"), all) : all;
}

Html list_properties(const jobs::CheckSubject& subject) {
  std::vector<Row> rows;
  for (const front::Property& property : subject.properties()) {
    if (!property.is_term && property.label() != property.text)
      rows.push_back({property.label(), property.text});
  }
  return facts(rows);
}

}  // namespace

Html section_of(const jobs::CheckJob& job, const std::string& simulate) {
  const Check check{job, job.findings()};
  return paragraph(describe_subject(job)) + table(rows_of(job, check.findings, SIZE_MAX)) +
         explain_guarantees(check) + draw_results(check) + trouble(describe_troubles(job, simulate)) +
         part("Properties", list_properties(job.subject())) +
         part("Distributions", draw_distributions(check)) + part("Details", list_details(check)) +
         part("Runs to look at", draw_witnesses(check, simulate)) +
         part("Convergence", draw_convergence(check));
}

}  // namespace assay::cli::report
