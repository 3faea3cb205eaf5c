#include "campaign/campaign_status.h"

#include <algorithm>

#include "campaign/campaign_loader.h"

namespace assay::campaign {
namespace {

using coordinator::CampaignState;

CampaignStatus status_of(const Campaign& campaign, bool is_being_written) {
  const bool was_killed = campaign.state == CampaignState::Running && !is_being_written;
  CampaignStatus status{std::string(was_killed ? "killed" : name_of(campaign.state)), campaign.progress()};
  double rate = 0;
  for (const coordinator::WorkerRecord& worker : campaign.workers)
    rate += long_silence_of(worker, campaign) ? 0 : worker.throughput();
  const auto& [done, expected] = status.progress;
  if (expected && rate > 0) status.time_left = Seconds{(*expected - static_cast<double>(done)) / rate};
  return status;
}

std::vector<JobSummary> summaries_of(const Campaign& campaign) {
  std::vector<JobSummary> summaries;
  summaries.reserve(campaign.jobs.size());
  for (const coordinator::NamedJob& named : campaign.jobs) summaries.push_back(named.job->summary());
  return summaries;
}

}  // namespace

std::pair<Campaign, CampaignStatus> load_with_status(const std::string& file, MessageSink& messages) {
  // The lock is tested before and after, since the campaign may start or end while the file is read.
  const bool was_being_written = storage::is_being_written(file);
  Campaign campaign = load_campaign(file, messages);
  CampaignStatus status = status_of(campaign, was_being_written || storage::is_being_written(file));
  return {std::move(campaign), std::move(status)};
}

std::optional<Seconds> long_silence_of(const coordinator::WorkerRecord& worker, const Campaign& campaign) {
  constexpr Seconds longest_normal_silence{30};
  const Seconds silence{campaign.timing.wall_seconds - worker.last_result_at};
  return silence >= longest_normal_silence ? std::optional(silence) : std::nullopt;
}

CampaignOutcome outcome_of(const Campaign& campaign) {
  if (campaign.state != CampaignState::Complete && campaign.state != CampaignState::Failed)
    return CampaignOutcome::Unfinished;
  const std::vector<JobSummary> summaries = summaries_of(campaign);
  if (std::ranges::any_of(summaries, &JobSummary::has_errors)) return CampaignOutcome::BadInput;
  if (campaign.state == CampaignState::Failed) return CampaignOutcome::Failed;
  if (std::ranges::any_of(summaries, &JobSummary::has_violation)) return CampaignOutcome::Violated;
  return std::ranges::any_of(summaries, &JobSummary::has_undecided) ? CampaignOutcome::Undecided
                                                                    : CampaignOutcome::Satisfied;
}

bool has_errors(const Campaign& campaign) {
  return std::ranges::any_of(summaries_of(campaign), &JobSummary::has_errors);
}

}  // namespace assay::campaign
