#include "cli/check_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "cli/figures.h"
#include "cli/text_table.h"
#include "kernel/base/text.h"
#include "kernel/jobs/check_tables.h"

namespace assay::cli {
namespace {

using jobs::CheckJob;
using jobs::Inquiry;

constexpr std::size_t properties_across = 3;

std::string and_more(std::size_t count, std::string_view noun) {
  if (count == 0) return {};
  return fmt::format("... and {}, in the result file and with --json\n",
                     count_of(count, fmt::format("more {}", noun)));
}

std::string spell_value(const Inquiry& inquiry, const stats::Estimate& estimate) {
  return inquiry.tally.runs() > 0 ? spell(estimate.value, estimate.approximate.value_or(estimate.bounds))
                                  : "-";
}

std::string remarks_on(const Inquiry& inquiry, const stats::Estimate& estimate) {
  std::string remarks = jobs::status_of(inquiry) == "interrupted" ? "incomplete" : "";
  if (!estimate.approximate) return remarks;
  return fmt::format("approximately {}{}{}", spell(*estimate.approximate), remarks.empty() ? "" : ", ",
                     remarks);
}

Row row_of(const CheckJob& job, std::size_t question) {
  const Inquiry& inquiry = job.inquiries()[question];
  Row row{job.subject().property(question).label()};
  if (job.subject().is_sweep()) row.push_back(job.subject().spell_constants(question));
  if (!inquiry.error.empty()) {
    row.emplace_back("error");
    return row;
  }
  const stats::Estimate estimate = inquiry.estimate();
  const stats::Counts& counts = inquiry.tally.evidence.counts;
  row.insert(
      row.end(),
      {spell_value(inquiry, estimate), spell(estimate.bounds), std::string(name_of(estimate.guarantee)),
       std::to_string(counts.runs), inquiry.plan.quantity.is_reward ? "-" : std::to_string(counts.successes),
       std::to_string(counts.undecided), std::string(estimate.method), remarks_on(inquiry, estimate)});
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

std::string list_results(const CheckJob& job, std::size_t most) {
  const jobs::CheckSubject& subject = job.subject();
  std::vector<Row> rows{
      {"property", "estimate", "interval", "guarantee", "runs", "successes", "undecided", "method"}};
  if (subject.is_sweep()) rows[0].insert(rows[0].begin() + 1, "constants");
  const std::size_t shown = std::min(subject.question_count(), most);
  for (std::size_t question = 0; question < shown; ++question) rows.push_back(row_of(job, question));
  return tabulate(rows) + and_more(subject.question_count() - shown, "result");
}

/// An estimate with its bounds, and with a word if they are less than they seem.
std::string cell_of(const Inquiry& inquiry) {
  if (!inquiry.error.empty()) return "error";
  const stats::Estimate estimate = inquiry.estimate();
  std::string cell = fmt::format("{} {}", spell_value(inquiry, estimate), spell(estimate.bounds));
  if (estimate.guarantee > stats::Guarantee::Sound) cell += fmt::format(" {}", name_of(estimate.guarantee));
  if (const std::uint64_t undecided = inquiry.tally.evidence.counts.undecided)
    cell += fmt::format(" {} undecided", undecided);
  return jobs::status_of(inquiry) == "interrupted" ? cell + " incomplete" : cell;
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
    add(subject.spell_constants(question), std::to_string(horizon),
        tick ? fmt::format("{} s", tick->seconds(horizon)) : "");
  }
  return rows;
}

/// A row for each horizon, and a column for each property.
std::string tabulate_over_time(const CheckJob& job, std::size_t most) {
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
        rows[row + 1].push_back(cell_of(job.inquiries()[row * properties + p]));
    }
    text += tabulate(rows) + and_more(all_rows - shown, "row") + '\n';
  }
  const auto [fewest, runs] = std::ranges::minmax(
      job.inquiries() | std::views::transform([](const Inquiry& i) { return i.tally.runs(); }));
  return text + fmt::format("All horizons are read from the same {}{}.", count_of(runs, "run"),
                            fewest < runs ? fmt::format(", or at least the first {}", fewest) : "");
}

std::string meaning_of_guarantees(const CheckJob& job, std::size_t most) {
  std::set<stats::Guarantee> given;
  for (const Inquiry& inquiry : job.inquiries() | std::views::take(static_cast<std::ptrdiff_t>(
                                                      std::min(most, job.inquiries().size())))) {
    if (inquiry.error.empty() && inquiry.plan.quantity.is_reward) given.insert(inquiry.estimate().guarantee);
  }
  std::string text;
  if (given.contains(stats::Guarantee::OneSided))
    text += "A reward with no known ceiling has no sound upper bound; --reward-bound gives it one.\n";
  if (given.contains(stats::Guarantee::Approximate))
    text +=
        "A number with no known range has only approximate bounds; give its variables ranges, or use "
        "sat().\n";
  return text;
}

}  // namespace

std::string title_of(const jobs::CheckSubject& subject, std::size_t question) {
  std::string title = printable(subject.property(question).label());
  if (subject.is_sweep()) title += " at " + subject.spell_constants(question);
  if (subject.horizons().size() > 1) title += fmt::format(" at horizon {}", *subject.horizon(question));
  return title;
}

std::string describe_results(const CheckJob& job, std::size_t most) {
  const jobs::CheckSubject& subject = job.subject();
  const bool is_over_time = subject.horizons().size() > 1;
  std::string text = printable(job.request().input.model.name);
  if (!subject.is_sweep() && !subject.axes().empty()) text += " at " + subject.spell_constants(0);
  if (!is_over_time && subject.horizon(0)) text += fmt::format(", horizon {}", *subject.horizon(0));
  text += fmt::format(", seed {}\n\n", job.request().rules.seed);
  text += is_over_time ? tabulate_over_time(job, most) : list_results(job, most);
  return text + '\n' + promise_of(job) + meaning_of_guarantees(job, most);
}

std::string glimpse(const CheckJob& job) {
  const std::vector<Inquiry>& all = job.inquiries();
  const auto current = std::ranges::find_if(
      all, [](const Inquiry& inquiry) { return inquiry.is_open() && inquiry.tally.runs() > 0; });
  const auto open = static_cast<std::size_t>(std::ranges::count_if(all, &Inquiry::is_open));
  std::string finished = all.size() > 1 ? fmt::format("{} of {} results", all.size() - open, all.size()) : "";
  if (current == all.end()) return finished;
  const std::string title = title_of(job.subject(), static_cast<std::size_t>(current - all.begin()));
  return fmt::format("{}{}{} for {}", finished, finished.empty() ? "" : ", ",
                     spell(current->estimate().bounds), title);
}

}  // namespace assay::cli
