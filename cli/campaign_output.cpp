#include "cli/campaign_output.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernel/support/diagnostic.h"

namespace assay::cli {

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

report::NoticeWriter make_notice_writer(const SessionOptions& options) {
  return {options.exports, options.json ? print_to_stderr : print, print_to_stderr};
}

bool has_errors(const Campaign& campaign) {
  return std::ranges::any_of(
      campaign.jobs, [](const coordinator::NamedJob& named) { return named.job->summary().has_errors; });
}

ExitStatus exit_status(const Campaign& campaign) {
  using coordinator::CampaignState;
  if (campaign.state != CampaignState::Complete && campaign.state != CampaignState::Failed)
    return ExitStatus::Interrupted;
  std::vector<JobSummary> summaries;
  summaries.reserve(campaign.jobs.size());
  for (const coordinator::NamedJob& named : campaign.jobs) summaries.push_back(named.job->summary());
  if (std::ranges::any_of(summaries, &JobSummary::has_errors)) return ExitStatus::BadInput;
  if (campaign.state == CampaignState::Failed) return ExitStatus::MachineFailed;
  if (std::ranges::any_of(summaries, &JobSummary::has_violation)) return ExitStatus::Violated;
  return std::ranges::any_of(summaries, &JobSummary::has_undecided) ? ExitStatus::Interrupted
                                                                    : ExitStatus::Done;
}

}  // namespace assay::cli
