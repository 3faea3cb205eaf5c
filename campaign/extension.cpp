#include "campaign/extension.h"

#include <set>

#include "campaign/campaign_loader.h"
#include "campaign/option_validation.h"
#include "campaign/outdated_results.h"
#include "kernel/support/option.h"

namespace assay::campaign {
namespace {

void reject_unless_applicable(const JobExtension& limits, const Extensibility& can_extend) {
  const auto& [precision, budget] = limits;
  if ((budget.depth && !can_extend.depth) || (budget.memory && !can_extend.memory))
    reject(fmt::format("{} and {} are for verify and argue, and {} for tesl too", Option::Memory,
                       Option::Depth, Option::Memory));
  if ((precision.epsilon || precision.relative) && !can_extend.epsilon)
    reject(fmt::format("{} and {} extend only a check", Option::Epsilon, Option::Relative));
  if (precision.runs && !can_extend.runs) reject(fmt::format("{} is for check and argue", Option::Runs));
}

}  // namespace

Extensibility extensibility_of(const Campaign& campaign) {
  Extensibility any;
  for (const coordinator::NamedJob& named : campaign.jobs) any = any | named.job->traits().extensibility;
  return any;
}

void extend_campaign(Campaign& campaign, const CampaignExtension& extension, MessageSink& messages) {
  const auto& [limits, name] = extension;
  validate(limits);
  if (name && !limits.precision.is_given() && !limits.budget.memory && !limits.budget.depth)
    reject(fmt::format("{} says which job to extend, so it needs {}, {}, {} or {}", Option::Job,
                       Option::Epsilon, Option::Runs, Option::Memory, Option::Depth));
  const Job* only = name ? find_job(campaign, name).job.get() : nullptr;
  reject_unless_applicable(limits,
                           only != nullptr ? only->traits().extensibility : extensibility_of(campaign));
  reject_suspected_misparses(campaign);
  discard_outdated_results(campaign, messages);

  std::set<std::string> advice;
  for (std::uint32_t i = 0; i < campaign.jobs.size(); ++i) {
    Job& job = *campaign.jobs[i].job;
    if (only != nullptr && only != &job) continue;
    if (job.is_replanned_by(limits)) campaign.flush_unit_trackers(i);
    if (std::optional<std::string> line = job.extend(limits)) advice.insert(std::move(*line));
  }
  for (const std::string& line : advice) messages.note(line);
}

}  // namespace assay::campaign
