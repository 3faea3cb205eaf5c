#pragma once

#include "report/text/status_rows.h"

/// The HTML page of `assay report`.
namespace assay::report {

/// Returns one self-contained document with the results and inputs of a campaign, which may be unfinished.
std::string campaign_page(const coordinator::Campaign& campaign,
                          const campaign::CampaignStatus& campaign_status, const std::string& file);

}  // namespace assay::report
