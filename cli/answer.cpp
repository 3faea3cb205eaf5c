#include "cli/answer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "cli/words/argue_text.h"
#include "cli/words/check_text.h"
#include "cli/words/check_troubles.h"
#include "cli/words/tesl_text.h"
#include "cli/words/testgen_text.h"
#include "cli/words/verify_text.h"

namespace assay::cli {
namespace {

constexpr std::size_t long_table = 60;

template <class Test>
bool has_outcome(const jobs::VerifyJob& job, const Test& test) {
  return std::ranges::any_of(std::views::iota(std::size_t{0}, job.question_count()),
                             [&](std::size_t question) { return test(job.outcome(question)); });
}

bool has_result(const jobs::CheckJob& job, bool (jobs::Finding::*test)() const) {
  const std::vector<jobs::Finding> findings = job.findings();
  return std::ranges::any_of(std::views::iota(std::size_t{0}, findings.size()), [&](std::size_t question) {
    return job.subject().is_result(question) && (findings[question].*test)();
  });
}

bool is_undecided(const coordinator::NamedJob& named) {
  const auto* check = as<jobs::CheckJob>(named);
  return check != nullptr && has_result(*check, &jobs::Finding::is_undecided);
}

bool has_errors(const coordinator::NamedJob& named) {
  return by_kind(
      named,
      [](const jobs::CheckJob& job) {
        return std::ranges::any_of(job.findings(),
                                   [](const jobs::Finding& finding) { return !finding.error.empty(); });
      },
      [](const jobs::VerifyJob& job) {
        return has_outcome(
            job, [](const verify::Outcome& outcome) { return outcome.hitch == verify::Hitch::Error; });
      },
      [](const jobs::ArgueJob& job) { return !job.assessment().errors.empty(); },
      [](const auto&) { return false; });
}

bool is_bad_news(const coordinator::NamedJob& named) {
  return by_kind(
      named,
      [](const jobs::CheckJob& job) {
        return job.has_unforeseen_faults() || has_result(job, &jobs::Finding::is_violated);
      },
      [](const jobs::VerifyJob& job) {
        return has_outcome(
            job, [](const verify::Outcome& outcome) { return outcome.verdict != verify::Verdict::Holds; });
      },
      [](const jobs::ArgueJob& job) { return job.assessment().verdict() != argument::Verdict::Valid; },
      [](const jobs::TeslJob& job) { return !job.is_counting() && has_bad_news(job.session()); },
      [](const jobs::TestgenJob& job) { return job.has_bad_news(); });
}

}  // namespace

const coordinator::NamedJob& find_job(const Campaign& campaign, const std::optional<std::string>& name) {
  if (!name && campaign.jobs.size() == 1) return campaign.jobs.front();
  std::vector<std::string> names;
  for (const coordinator::NamedJob& named : campaign.jobs) {
    if (named.name == name) return named;
    names.push_back(named.name);
  }
  reject(name ? fmt::format("this campaign has no job '{}'", *name) : "this campaign has several jobs",
         names.front().empty() ? "it was not made from a campaign file: leave out --job"
                               : fmt::format("--job takes {}", fmt::join(names, ", ")));
}

std::string describe_results(const Campaign& campaign, bool is_stored) {
  std::string text;
  for (const coordinator::NamedJob& named : campaign.jobs) {
    if (!text.empty()) text += '\n';
    if (!named.name.empty())
      text += fmt::format("Job {}:{}", named.name, as<jobs::CheckJob>(named) != nullptr ? ' ' : '\n');
    text += by_kind(
        named, [](const jobs::ArgueJob& job) { return describe_results(job); },
        [](const jobs::TeslJob& job) { return describe_results(job); },
        [](const jobs::TestgenJob& job) { return describe_results(job); },
        [&](const auto& job) { return describe_results(job, is_stored ? long_table : SIZE_MAX); });
  }
  return text;
}

void tell_troubles(const Campaign& campaign, const std::optional<std::string>& result_file) {
  for (const coordinator::NamedJob& named : campaign.jobs) {
    std::optional<std::string> simulate;
    if (result_file) simulate = simulate_command(named, *result_file);
    tell(by_kind(
        named, [&](const jobs::CheckJob& job) { return describe_troubles(job, simulate); },
        [](const jobs::TeslJob&) { return std::string(); },
        [](const jobs::TestgenJob&) { return std::string(); },
        [](const jobs::VerifyJob& job) { return describe_troubles(job); },
        [](const jobs::ArgueJob& job) { return fmt::format("{}", fmt::join(job.assessment().errors, "")); }));
  }
}

void tell_misgivings(const Campaign& campaign) {
  for (const coordinator::NamedJob& named : campaign.jobs)
    tell(by_kind(
        named, [](const jobs::CheckJob&) { return std::string(); },
        [](const jobs::TeslJob&) { return std::string(); },
        [](const jobs::TestgenJob&) { return std::string(); },
        [](const auto& job) { return describe_misgivings(job); }));
}

bool has_errors(const Campaign& campaign) {
  return std::ranges::any_of(campaign.jobs,
                             [](const coordinator::NamedJob& named) { return has_errors(named); });
}

Exit exit_status(const Campaign& campaign) {
  using coordinator::State;
  if (campaign.state != State::Complete && campaign.state != State::Failed) return Exit::Interrupted;
  if (has_errors(campaign)) return Exit::BadInput;
  if (campaign.state == State::Failed) return Exit::MachineFailed;
  if (std::ranges::any_of(campaign.jobs, is_bad_news)) return Exit::Violated;
  return std::ranges::any_of(campaign.jobs, is_undecided) ? Exit::Interrupted : Exit::Done;
}

}  // namespace assay::cli
