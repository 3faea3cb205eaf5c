#pragma once

#include "campaign/campaign_spec.h"
#include "cli/options.h"

/// The campaign that each command describes. `submit` needs it too. Each function throws InputError.
namespace assay::cli {

campaign::CampaignSpec spec_of(const CheckCommand& command);
campaign::CampaignSpec spec_of(const VerifyCommand& command);
campaign::CampaignSpec spec_of(const ArgueCommand& command);
campaign::CampaignSpec spec_of(const TeslCommand& command);
campaign::CampaignSpec spec_of(const TestgenCommand& command);
campaign::CampaignSpec spec_of(const RunCommand& command);

}  // namespace assay::cli
