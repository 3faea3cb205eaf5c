#pragma once

#include "campaign/campaign_spec.h"
#include "cli/options.h"

/// Converts a command to the CampaignSpec that it would run. `submit` uses this to validate a command without
/// running it. Each function throws InputError.
namespace assay::cli {

campaign::CampaignSpec spec_of(const CheckCommand& command);
campaign::CampaignSpec spec_of(const VerifyCommand& command);
campaign::CampaignSpec spec_of(const ArgueCommand& command);
campaign::CampaignSpec spec_of(const TeslCommand& command);
campaign::CampaignSpec spec_of(const TestgenCommand& command);
campaign::CampaignSpec spec_of(const RunCommand& command);

}  // namespace assay::cli
