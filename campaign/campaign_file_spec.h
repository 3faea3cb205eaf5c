#pragma once

#include "campaign/campaign_spec.h"

/// Turns a campaign file into a CampaignSpec, with one job for each of its entries.
namespace assay::campaign {

/// Describes the campaign of a campaign file. `seed` replaces the file's own. Errors of a job are located in
/// the file. `messages` must outlive the spec. Throws InputError.
CampaignSpec load_campaign_file(const std::string& path, std::optional<std::uint64_t> seed,
                                bool has_time_limit, MessageSink& messages);

}  // namespace assay::campaign
