#pragma once

#include "report/text/status_rows.h"

namespace assay::report {

/// All that a reviewer needs of a campaign, finished or not, as one HTML document.
std::string campaign_page(const coordinator::Campaign& campaign,
                          const campaign::CampaignStatus& campaign_status, const std::string& file);

}  // namespace assay::report
