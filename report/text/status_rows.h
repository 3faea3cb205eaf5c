#pragma once

#include "campaign/campaign_status.h"
#include "report/text/text_table.h"

/// The tables that say how far a campaign has come, and how its ranks are doing.
namespace assay::report {

/// Lists the campaign's command, state and progress, and how to resume it. Each row is a name and a value.
std::vector<TextRow> status_rows(const coordinator::Campaign& campaign,
                                 const campaign::CampaignStatus& campaign_status, const std::string& file);

/// Returns a row of headings, and then a row for each rank.
std::vector<TextRow> rank_rows(const coordinator::Campaign& campaign);

}  // namespace assay::report
