#pragma once

#include <optional>
#include <span>
#include <string>

#include "cli/simulated_run.h"
#include "coordinator/campaign.h"
#include "coordinator/cost_forecast.h"
#include "report/text/campaign_status.h"

/// Everything that --json prints. Programs rely on it: docs/reference/json.md describes it, and fields may be
/// added but never changed.
namespace assay::cli {

void print_json(const coordinator::Campaign& campaign, const std::optional<std::string>& result_file,
                const std::optional<report::CampaignStatus>& campaign_status = {});

/// A forecast for each job.
void print_json(const coordinator::Campaign& campaign, std::span<const coordinator::CostForecast> forecasts);

void print_json(const SimulatedRun& simulation);

}  // namespace assay::cli
