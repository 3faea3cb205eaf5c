#pragma once

#include "campaign/campaign_spec.h"

/// Prepares a stored campaign to continue, with a tighter goal or a larger budget if the user gives one.
namespace assay::campaign {

struct CampaignExtension {
  JobExtension limits;
  std::optional<std::string> job;  ///< The only job to extend. Without a name, all jobs are extended.
};

/// Returns the limits that can be extended in at least one job.
Extensibility extensibility_of(const Campaign& campaign);

/// Applies the extension, discards outdated results, and retries work that was over its budget. Throws
/// InputError if the extension applies to no job, or would loosen a goal.
void extend_campaign(Campaign& campaign, const CampaignExtension& extension, MessageSink& messages);

}  // namespace assay::campaign
