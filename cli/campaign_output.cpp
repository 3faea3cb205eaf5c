#include "cli/campaign_output.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "report/text/argue_text.h"
#include "report/text/check_diagnostics.h"
#include "report/text/check_text.h"
#include "report/text/tesl_text.h"
#include "report/text/testgen_text.h"
#include "report/text/verify_text.h"

namespace assay::cli {
namespace {

constexpr std::size_t max_table_rows = 60;

template <class Test>
bool has_verify_result(const verify::VerifyJob& job, const Test& test) {
  return std::ranges::any_of(std::views::iota(std::size_t{0}, job.query_count()),
                             [&](std::size_t query) { return test(job.result(query)); });
}

bool has_result(const smc::CheckJob& job, bool (smc::QueryResult::*test)() const) {
  const std::vector<smc::QueryResult> results = job.results();
  return std::ranges::any_of(std::views::iota(std::size_t{0}, results.size()), [&](std::size_t query) {
    return job.query_set().is_result(query) && (results[query].*test)();
  });
}

bool is_undecided(const coordinator::NamedJob& named) {
  const auto* check = report::job_as<smc::CheckJob>(named);
  return check != nullptr && has_result(*check, &smc::QueryResult::is_undecided);
}

bool has_errors(const coordinator::NamedJob& named) {
  return report::visit_job(
      named,
      [](const smc::CheckJob& job) {
        return std::ranges::any_of(job.results(),
                                   [](const smc::QueryResult& result) { return !result.error.empty(); });
      },
      [](const verify::VerifyJob& job) {
        return has_verify_result(job, [](const verify::VerificationResult& result) {
          return result.unknown_reason == verify::UnknownReason::Error;
        });
      },
      [](const verify::ArgueJob& job) { return !job.assessment().errors.empty(); },
      [](const auto&) { return false; });
}

bool has_violation(const coordinator::NamedJob& named) {
  return report::visit_job(
      named,
      [](const smc::CheckJob& job) {
        return job.has_unexpected_faults() || has_result(job, &smc::QueryResult::is_violated);
      },
      [](const verify::VerifyJob& job) {
        return has_verify_result(job, [](const verify::VerificationResult& result) {
          return result.verdict != verify::VerificationVerdict::Holds;
        });
      },
      [](const verify::ArgueJob& job) { return job.assessment().verdict() != argument::ClaimVerdict::Valid; },
      [](const tesl::TeslJob& job) {
        return !job.is_counting() && report::session_has_violation(job.session());
      },
      [](const testgen::TestgenJob& job) { return job.has_violation(); });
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
      text +=
          fmt::format("Job {}:{}", named.name, report::job_as<smc::CheckJob>(named) != nullptr ? ' ' : '\n');
    text += report::visit_job(
        named, [](const verify::ArgueJob& job) { return report::describe_results(job); },
        [](const tesl::TeslJob& job) { return report::describe_results(job); },
        [](const testgen::TestgenJob& job) { return report::describe_results(job); },
        [&](const auto& job) {
          return report::describe_results(job, is_stored ? max_table_rows : SIZE_MAX);
        });
  }
  return text;
}

void print_diagnostics(const Campaign& campaign, const std::optional<std::string>& result_file) {
  for (const coordinator::NamedJob& named : campaign.jobs) {
    std::optional<std::string> simulate;
    if (result_file) simulate = report::simulate_command(named, *result_file);
    print_to_stderr(report::visit_job(
        named, [&](const smc::CheckJob& job) { return report::describe_diagnostics(job, simulate); },
        [](const tesl::TeslJob&) { return std::string(); },
        [](const testgen::TestgenJob&) { return std::string(); },
        [](const verify::VerifyJob& job) { return report::describe_diagnostics(job); },
        [](const verify::ArgueJob& job) {
          return fmt::format("{}", fmt::join(job.assessment().errors, ""));
        }));
  }
}

void print_warnings(const Campaign& campaign) {
  for (const coordinator::NamedJob& named : campaign.jobs)
    print_to_stderr(report::visit_job(
        named, [](const smc::CheckJob&) { return std::string(); },
        [](const tesl::TeslJob&) { return std::string(); },
        [](const testgen::TestgenJob&) { return std::string(); },
        [](const auto& job) { return report::describe_warnings(job); }));
}

bool has_errors(const Campaign& campaign) {
  return std::ranges::any_of(campaign.jobs,
                             [](const coordinator::NamedJob& named) { return has_errors(named); });
}

ExitStatus exit_status(const Campaign& campaign) {
  using coordinator::CampaignState;
  if (campaign.state != CampaignState::Complete && campaign.state != CampaignState::Failed)
    return ExitStatus::Interrupted;
  if (has_errors(campaign)) return ExitStatus::BadInput;
  if (campaign.state == CampaignState::Failed) return ExitStatus::MachineFailed;
  if (std::ranges::any_of(campaign.jobs, has_violation)) return ExitStatus::Violated;
  return std::ranges::any_of(campaign.jobs, is_undecided) ? ExitStatus::Interrupted : ExitStatus::Done;
}

}  // namespace assay::cli
