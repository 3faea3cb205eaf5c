#include "cli/words/verify_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "cli/words/figures.h"
#include "cli/words/text_table.h"
#include "kernel/base/text.h"

namespace assay::cli {
namespace {

using verify::Outcome;
using verify::Verdict;

constexpr std::size_t most_stories = 10;

std::string trouble_of(const jobs::VerifyJob& job, std::size_t question, const Outcome& outcome) {
  if (outcome.is_triggered == false)
    return fmt::format("assay: warning: {} holds vacuously, since no run comes to its trigger: {}\n",
                       printable(job.title(question)), printable(job.property(question).trigger));
  if (outcome.limit == verify::Limit::Rounding)
    return "assay: a tolerance or a stated bound may allow a proof in floating point; --arithmetic real asks "
           "about exact reals\n";
  return outcome.witness || outcome.hitch == verify::Hitch::Error ? outcome.remark : "";
}

}  // namespace

std::string remarks_on(const Outcome& outcome) {
  if (outcome.verdict == Verdict::Unknown)
    return outcome.hitch == verify::Hitch::Error ? "error" : outcome.reason();
  std::vector<std::string> remarks;
  if (outcome.rests_on_reals) remarks.emplace_back("exact reals stand in for floating point");
  if (outcome.has_deadlock) remarks.emplace_back("a deadlock is reachable, and repeats for ever");
  if (outcome.is_triggered == false) remarks.emplace_back("its trigger never occurs");
  if (outcome.parts > 1) remarks.push_back(fmt::format("split into {}", count_of(outcome.parts, "leaf")));
  return fmt::format("{}", fmt::join(remarks, "; "));
}

std::string tell_story(const std::string& title, const Outcome& outcome) {
  const std::string steps = count_of(outcome.witness->steps.size() - 1, "step");
  const std::string run = outcome.witness->loop_start ? "this endless run" : "this run of " + steps;
  const char* verb = outcome.verdict == Verdict::Holds ? "holds on" : "is violated by";
  return fmt::format("{} {} {}:\n{}", printable(title),
                     outcome.verdict == Verdict::Unknown ? "is left open by" : verb, run,
                     indented(outcome.story, "  "));
}

std::vector<Row> rows_of(const jobs::VerifyJob& job, std::size_t most) {
  std::vector<Row> rows{{"property", "verdict", "engine", "states"}};
  for (std::size_t question = 0; question < std::min(job.question_count(), most); ++question) {
    const Outcome outcome = job.outcome(question);
    rows.push_back(
        {job.title(question), std::string(name_of(outcome.verdict)),
         outcome.engine == verify::Engine::Auto ? "-" : std::string(name_of(outcome.engine)),
         outcome.engine == verify::Engine::Explicit ? std::to_string(outcome.coverage.states) : "-",
         remarks_on(outcome)});
  }
  return rows;
}

std::string describe_results(const jobs::VerifyJob& job, std::size_t most) {
  std::string stories;
  std::size_t told = 0;
  for (std::size_t question = 0; question < std::min(job.question_count(), most); ++question) {
    const Outcome outcome = job.outcome(question);
    if (outcome.witness && ++told <= most_stories) stories += '\n' + tell_story(job.title(question), outcome);
  }
  std::string text = tabulate(rows_of(job, most));
  if (job.question_count() > most)
    text += fmt::format("... and {}, with --json\n", count_of(job.question_count() - most, "more result"));
  if (told > most_stories)
    stories += fmt::format("... and {}, with --json\n", count_of(told - most_stories, "more run"));
  return text + stories;
}

std::string describe_troubles(const jobs::VerifyJob& job) {
  std::set<std::string> told;
  std::string text;
  for (std::size_t question = 0; question < job.question_count() && told.size() < most_stories; ++question) {
    const Outcome outcome = job.outcome(question);
    const std::string trouble = trouble_of(job, question, outcome);
    if (told.insert(trouble).second) text += trouble;
  }
  return text;
}

std::string describe_misgivings(const jobs::VerifyJob& job) {
  if (job.skipped().empty()) return {};
  return fmt::format("assay: left out, as they ask for numbers: {}\n",
                     printable(fmt::format("{}", fmt::join(job.skipped(), ", "))));
}

std::string glimpse(const jobs::LeafJob& job) {
  std::uint64_t states = 0;
  std::uint64_t depth = 0;
  for (const verify::Docket::Order& order : job.docket().orders()) {
    const auto known = job.docket().outcomes().find(order.key);
    if (known == job.docket().outcomes().end()) continue;
    states += known->second.coverage.states;
    if (known->second.is_pending()) depth = std::max(depth, known->second.coverage.depth);
  }
  return fmt::format("{} states, depth {}", abbreviate(static_cast<double>(states)), depth);
}

}  // namespace assay::cli
