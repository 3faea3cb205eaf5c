#include "cli/check_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/figures.h"
#include "cli/text_table.h"
#include "kernel/base/shell.h"
#include "kernel/base/text.h"
#include "kernel/jobs/check_tables.h"

namespace assay::cli {
namespace {

using jobs::CheckJob;
using jobs::Inquiry;

constexpr std::size_t most_troubles = 5;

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
  row.insert(row.end(),
             {counts.runs > 0 ? spell(estimate.value, estimate.approximate.value_or(estimate.bounds)) : "-",
              spell(estimate.bounds), std::string(name_of(estimate.guarantee)), std::to_string(counts.runs),
              inquiry.plan.quantity.is_reward ? "-" : std::to_string(counts.successes),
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

std::string replay_command(const CheckJob& job, std::size_t question, std::uint64_t run,
                           const std::optional<std::string>& simulate_file) {
  if (simulate_file) return fmt::format("{} --result {} --run {}", *simulate_file, question, run);
  const auto& [input, rules] = std::tie(job.request().input, job.request().rules);
  const front::Property& property = job.subject().property(question);
  std::vector<std::string> words{"assay", "simulate", input.model.name};
  if (input.property_file) words.push_back(input.property_file->name);
  // What is typed may declare constants and labels that the property needs.
  for (const std::string& text : input.properties) words.insert(words.end(), {"--property", text});
  if (!property.name.empty() && input.property_file) words.insert(words.end(), {"--name", property.name});
  if (!job.subject().axes().empty())
    words.insert(words.end(), {"--const", job.subject().spell_constants(question)});
  if (rules.max_steps != sim::RunRules{}.max_steps)
    words.insert(words.end(), {"--max-steps", std::to_string(rules.max_steps)});
  return fmt::format("{} --seed {} --run {}", shell_command(words), rules.seed, run);
}

std::string trouble_with(const CheckJob& job, std::size_t question,
                         const std::optional<std::string>& simulate_file) {
  const Inquiry& inquiry = job.inquiries()[question];
  const auto replay = [&](sim::Verdict verdict) {
    const std::optional<std::uint64_t> run = inquiry.tally.first_run(verdict);
    return run ? fmt::format("  to see run {}: {}\n", *run,
                             replay_command(job, question, *run, simulate_file))
               : "";
  };
  if (!inquiry.error.empty()) {
    const std::string where =
        job.subject().is_sweep() ? fmt::format("  for {}\n", title_of(job.subject(), question)) : "";
    return inquiry.error + where + replay(sim::Verdict::Error);
  }
  const stats::Counts& counts = inquiry.tally.evidence.counts;
  return fmt::format(
      "assay: warning: {}: {} of {} reached the cap of {}, which {}; --max-steps raises it\n{}",
      title_of(job.subject(), question), counts.undecided, count_of(counts.runs, "run"),
      count_of(job.request().rules.max_steps, "step"),
      inquiry.standing == stats::Standing::CapInTheWay ? "keeps the interval wider than was asked"
                                                       : "widens the interval",
      replay(sim::Verdict::Undecided));
}

}  // namespace

std::string title_of(const jobs::CheckSubject& subject, std::size_t question) {
  const std::string label = printable(subject.property(question).label());
  return subject.is_sweep() ? fmt::format("{} at {}", label, subject.spell_constants(question)) : label;
}

std::string describe_results(const CheckJob& job, std::size_t most) {
  const jobs::CheckSubject& subject = job.subject();
  const std::string constants =
      subject.is_sweep() || subject.axes().empty() ? "" : " at " + subject.spell_constants(0);
  std::string text = fmt::format("{}{}, seed {}\n\n", printable(job.request().input.model.name), constants,
                                 job.request().rules.seed);

  std::vector<Row> rows{
      {"property", "estimate", "interval", "guarantee", "runs", "successes", "undecided", "method"}};
  if (subject.is_sweep()) rows[0].insert(rows[0].begin() + 1, "constants");
  const std::size_t shown = std::min(subject.question_count(), most);
  for (std::size_t question = 0; question < shown; ++question) rows.push_back(row_of(job, question));
  text += tabulate(rows);
  if (shown < subject.question_count())
    text += fmt::format("... and {} more, in the result file and with --json\n",
                        subject.question_count() - shown);

  text += '\n' + promise_of(job);
  if (std::ranges::any_of(rows, [](const Row& row) { return std::ranges::count(row, "one-sided") > 0; })) {
    text += "A reward with no known ceiling has no sound upper bound; --reward-bound gives it one.\n";
  }
  return text;
}

std::string describe_troubles(const CheckJob& job, const std::optional<std::string>& simulate_file) {
  std::string text;
  for (const bool errors : {true, false}) {
    std::size_t count = 0;
    for (std::size_t question = 0; question < job.inquiries().size(); ++question) {
      const Inquiry& inquiry = job.inquiries()[question];
      // Outside a sweep, one error ends all results, and is told once.
      const bool is_own_error = job.subject().is_sweep()
                                    ? !inquiry.error.empty()
                                    : inquiry.tally.first_run(sim::Verdict::Error).has_value();
      const bool is_troubled = errors ? is_own_error : inquiry.tally.evidence.counts.undecided > 0;
      if (is_troubled && ++count <= most_troubles) text += trouble_with(job, question, simulate_file);
    }
    if (count <= most_troubles) continue;
    text += fmt::format("assay: and {} with {}\n", count_of(count - most_troubles, "more result"),
                        errors ? "errors" : "undecided runs");
  }
  return text;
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
