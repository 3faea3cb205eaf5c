#include "cli/words/check_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "cli/words/check_details.h"
#include "cli/words/check_premises.h"
#include "cli/words/figures.h"
#include "cli/words/text_table.h"
#include "kernel/base/text.h"

namespace assay::cli {
namespace {

using jobs::CheckJob;
using jobs::Finding;
using jobs::Inquiry;
using Findings = std::vector<Finding>;

constexpr std::size_t properties_across = 3;
constexpr std::size_t most_details = 12;

std::string and_more(std::size_t count, std::string_view noun) {
  if (count == 0) return {};
  return fmt::format("... and {}, in the result file and with --json\n",
                     count_of(count, fmt::format("more {}", noun)));
}

std::string spell_value(const Finding& finding) {
  const stats::Estimate& estimate = finding.estimate;
  if (!finding.has_value) return "-";
  // The bound that sampling has given says how many digits are worth showing.
  const double margin =
      std::min(estimate.value - estimate.bounds.lower, estimate.bounds.upper - estimate.value);
  const bool is_lopsided = estimate.guarantee >= stats::Guarantee::OneSided && margin > 0;
  return spell(
      estimate.value,
      estimate.approximate.value_or(
          is_lopsided ? stats::Interval{estimate.value - margin, estimate.value + margin} : estimate.bounds));
}

std::string spell_verdict(const Finding& finding) {
  return finding.verdict() + (finding.leans_to_hold ? fmt::format(" (leans to {})", finding.leaning()) : "");
}

std::string remarks_on(const Finding& finding) {
  const stats::Estimate& estimate = finding.estimate;
  std::string remarks = finding.is_complete ? "" : "incomplete";
  if (!estimate.approximate || estimate.approximate->width() == estimate.bounds.width()) return remarks;
  return fmt::format("approximately {}{}{}", spell(*estimate.approximate), remarks.empty() ? "" : ", ",
                     remarks);
}

Row row_of(const CheckJob& job, const Finding& finding, std::size_t question, bool has_verdicts) {
  const jobs::CheckSubject& subject = job.subject();
  const front::Property& property = subject.property(question);
  const Inquiry& inquiry = job.inquiries()[question];
  Row row{(property.is_term ? "  " : "") + property.label()};
  if (subject.is_sweep()) row.push_back(subject.spell_point(question));
  if (subject.horizons().size() > 1) row.push_back(std::to_string(subject.horizon(question).value_or(0)));
  if (!finding.error.empty()) {
    row.emplace_back("error");
    return row;
  }
  if (has_verdicts) row.push_back(finding.is_claim ? spell_verdict(finding) : "-");
  const stats::Estimate& estimate = finding.estimate;
  const stats::Counts& counts = inquiry.tally.evidence.counts;
  const auto count = [&](std::uint64_t value, bool applies) {
    return applies && !property.is_compound ? std::to_string(value) : "-";
  };
  row.insert(row.end(),
             {spell_value(finding), property.is_compound && finding.is_claim ? "-" : spell(estimate.bounds),
              std::string(name_of(estimate.guarantee)), count(counts.runs, true),
              count(counts.successes, inquiry.plan.quantity.is_proportion()), count(counts.undecided, true),
              std::string(estimate.method), remarks_on(finding)});
  return row;
}

std::string promise_of(const CheckJob& job) {
  const stats::Goal& goal = job.request().goal;
  const std::string confidence = spell_confidence(goal.confidence);
  if (!goal.family_size)
    return fmt::format("Confidence {} per result: each interval holds by itself.\n", confidence);
  return fmt::format("Confidence {} family-wise: all {} intervals hold together.\n", confidence,
                     *goal.family_size);
}

/// The results, each followed by its terms.
std::vector<std::size_t> listed_questions(const jobs::CheckSubject& subject) {
  std::vector<std::size_t> listed;
  for (std::size_t question = 0; question < subject.question_count(); ++question) {
    if (!subject.is_result(question)) continue;
    listed.push_back(question);
    std::ranges::copy(subject.terms_of(question), std::back_inserter(listed));
  }
  return listed;
}

std::string list_results(const CheckJob& job, const Findings& findings, std::size_t most) {
  const std::size_t count = listed_questions(job.subject()).size();
  return tabulate(rows_of(job, findings, most)) + and_more(count - std::min(count, most), "result");
}

/// An estimate with its bounds, and with a word if they are less than they seem.
std::string cell_of(const Finding& finding, const Inquiry& inquiry) {
  if (!finding.error.empty()) return "error";
  const stats::Estimate& estimate = finding.estimate;
  std::string cell = fmt::format("{}{}{} {}", spell_verdict(finding), finding.is_claim ? ": " : "",
                                 spell_value(finding), spell(estimate.bounds));
  if (estimate.guarantee > stats::Guarantee::Sound) cell += fmt::format(" {}", name_of(estimate.guarantee));
  if (const std::uint64_t undecided = inquiry.tally.evidence.counts.undecided)
    cell += fmt::format(" {} undecided", undecided);
  return finding.is_complete ? cell : cell + " incomplete";
}

/// The columns that say which point and horizon each row is about, under their headings.
std::vector<Row> margin_over_time(const jobs::CheckSubject& subject, std::size_t count) {
  const std::optional<ir::Period> tick = subject.common_tick();
  std::vector<Row> rows;
  const auto add = [&](const std::string& constants, const std::string& horizon, const std::string& time) {
    Row& row = rows.emplace_back(subject.is_sweep() ? Row{constants, horizon} : Row{horizon});
    if (tick) row.push_back(time);
  };
  add("constants", "horizon", "time");
  for (std::size_t row = 0; row < count; ++row) {
    const std::size_t question = row * subject.properties().size();
    const std::uint32_t horizon = *subject.horizon(question);
    add(subject.spell_point(question), std::to_string(horizon),
        tick ? fmt::format("{} s", tick->seconds(horizon)) : "");
  }
  return rows;
}

/// A row for each horizon, and a column for each property.
std::string tabulate_over_time(const CheckJob& job, const Findings& findings, std::size_t most) {
  const jobs::CheckSubject& subject = job.subject();
  const std::size_t properties = subject.properties().size();
  const std::size_t all_rows = subject.question_count() / properties;
  const std::size_t shown = std::min(all_rows, most);
  const std::vector<Row> margin = margin_over_time(subject, shown);
  std::string text;
  for (std::size_t first = 0; first < properties; first += properties_across) {
    std::vector<Row> rows = margin;
    for (std::size_t p = first; p < std::min(first + properties_across, properties); ++p) {
      rows.front().push_back(subject.property(p).label());
      for (std::size_t row = 0; row < shown; ++row)
        rows[row + 1].push_back(
            cell_of(findings[row * properties + p], job.inquiries()[row * properties + p]));
    }
    text += tabulate(rows) + and_more(all_rows - shown, "row") + '\n';
  }
  if (std::ranges::any_of(job.inquiries(), [](const Inquiry& inquiry) { return inquiry.tuning.has_value(); }))
    return text.substr(0, text.size() - 1);
  const auto [fewest, runs] = std::ranges::minmax(
      job.inquiries() | std::views::transform([](const Inquiry& i) { return i.tally.runs(); }));
  return text + fmt::format("All horizons are read from the same {}{}.", count_of(runs, "run"),
                            fewest < runs ? fmt::format(", or at least the first {}", fewest) : "");
}

std::string_view meaning_of_guarantee(const Inquiry& inquiry, stats::Guarantee guarantee) {
  const stats::Quantity& quantity = inquiry.plan.quantity;
  if (inquiry.plan.uses_sprt())
    return "A verdict by SPRT has no guarantee if the probability is within --indifference of its threshold.";
  if (guarantee <= stats::Guarantee::Sound) return {};
  if (quantity.optimum != Optimum::None)
    return "A sampled scheduler bounds an optimum from one side: a better one may exist. --effort searches "
           "longer.";
  if (quantity.is_weighted())
    return "The interval of a rare event is approximate, and too low if the runs missed a way to it. Only "
           "the sound bounds hold regardless, and only they give a verdict.";
  if (quantity.sampling == stats::Sampling::Batches)
    return "No finite run proves anything of the long run, so its interval is approximate and gives no "
           "verdict.";
  if (guarantee == stats::Guarantee::OneSided)
    return "A reward with no known ceiling has no sound upper bound; --reward-bound gives it one.";
  return "A number with no known range has only approximate bounds; give its variables ranges, or use sat().";
}

std::string meaning_of_guarantees(const CheckJob& job, const Findings& findings) {
  std::set<std::string_view> meanings;
  for (std::size_t question = 0; question < findings.size(); ++question) {
    if (findings[question].error.empty() && !job.subject().property(question).is_compound)
      meanings.insert(meaning_of_guarantee(job.inquiries()[question], findings[question].estimate.guarantee));
  }
  std::string text;
  for (const std::string_view meaning : meanings) text += meaning.empty() ? "" : fmt::format("{}\n", meaning);
  return text;
}

std::string details_of(const CheckJob& job) {
  std::string text;
  std::size_t count = 0;
  for (std::size_t question = 0; question < job.inquiries().size() && count <= most_details; ++question) {
    const std::string details = describe_details(job, question);
    count += details.empty() ? 0 : 1;
    text += count <= most_details ? details
                                  : "\nThe details of the rest are in the result file and with --json.\n";
  }
  return text;
}

std::string_view task_of(methods::Stage stage) {
  if (stage == methods::Stage::Length) return "finding how long runs must be";
  return stage == methods::Stage::Rare ? "trying ways to the rare event" : "searching for a scheduler";
}

}  // namespace

std::string title_of(const jobs::CheckSubject& subject, std::size_t question) {
  std::string title = printable(subject.property(question).label());
  if (subject.is_sweep()) title += " at " + subject.spell_point(question);
  if (subject.horizons().size() > 1) title += fmt::format(" at horizon {}", *subject.horizon(question));
  return title;
}

std::string describe_subject(const CheckJob& job) {
  const jobs::CheckSubject& subject = job.subject();
  std::string text = printable(job.request().input.model.name);
  if (!subject.is_sweep() && !subject.axes().empty()) text += " at " + subject.spell_constants(0);
  if (subject.horizons().size() == 1 && subject.horizon(0))
    text += fmt::format(", horizon {}", *subject.horizon(0));
  return text + fmt::format(", seed {}", job.request().rules.seed);
}

std::vector<Row> rows_of(const CheckJob& job, const Findings& findings, std::size_t most) {
  const jobs::CheckSubject& subject = job.subject();
  const bool has_verdicts = std::ranges::any_of(findings, &Finding::is_claim);
  std::vector<Row> rows{
      {"property", "estimate", "interval", "guarantee", "runs", "successes", "undecided", "method"}};
  if (has_verdicts) rows[0].insert(rows[0].begin() + 1, "verdict");
  if (subject.horizons().size() > 1) rows[0].insert(rows[0].begin() + 1, "horizon");
  if (subject.is_sweep()) rows[0].insert(rows[0].begin() + 1, "constants");
  const std::vector<std::size_t> listed = listed_questions(subject);
  for (const std::size_t question : std::span(listed).first(std::min(listed.size(), most)))
    rows.push_back(row_of(job, findings[question], question, has_verdicts));
  return rows;
}

std::string describe_guarantees(const CheckJob& job, const Findings& findings) {
  return promise_of(job) + meaning_of_guarantees(job, findings) + describe_judged_steps(job) +
         describe_assumed_distributions(job.subject());
}

std::string describe_results(const CheckJob& job, std::size_t most) {
  const bool is_over_time = job.subject().horizons().size() > 1;
  std::string text = describe_subject(job) + "\n\n";
  const Findings findings = job.findings();
  text += is_over_time ? tabulate_over_time(job, findings, most) : list_results(job, findings, most);
  const std::string details = details_of(job);
  return text + (is_over_time && !details.empty() ? "\n" : "") + details + '\n' +
         describe_guarantees(job, findings);
}

std::string glimpse(const CheckJob& job) {
  const std::vector<Inquiry>& all = job.inquiries();
  const auto current = std::ranges::find_if(all, [](const Inquiry& inquiry) {
    return inquiry.is_open() && (inquiry.tally.runs() > 0 || inquiry.is_piloting());
  });
  const auto open = static_cast<std::size_t>(std::ranges::count_if(all, &Inquiry::is_open));
  std::string finished = all.size() > 1 ? fmt::format("{} of {} results", all.size() - open, all.size()) : "";
  if (current == all.end()) return finished;
  const std::string title = title_of(job.subject(), static_cast<std::size_t>(current - all.begin()));
  return fmt::format("{}{}{} for {}", finished, finished.empty() ? "" : ", ",
                     current->is_piloting() ? std::string(task_of(current->tuning->stages.front()))
                                            : spell(current->estimate().bounds),
                     title);
}

}  // namespace assay::cli
