#pragma once

#include "coordinator/campaign.h"
#include "kernel/support/stopwatch.h"
#include "report/text/text_table.h"

/// How far a campaign has come, and how its ranks are doing.
namespace assay::report {

struct CampaignStatus {
  std::string state;
  JobProgress progress;
  std::optional<Seconds> time_left;
};

CampaignStatus status_of_campaign(const coordinator::Campaign& campaign, bool is_being_written);

/// Its command, state and progress, and how to go on with it. Each row is a name and a value.
std::vector<TextRow> status_rows(const coordinator::Campaign& campaign, const CampaignStatus& campaign_status,
                                 const std::string& file);

/// A row for each rank, under their headings.
std::vector<TextRow> rank_rows(const coordinator::Campaign& campaign);

}  // namespace assay::report
