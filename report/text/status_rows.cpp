#include "report/text/status_rows.h"

#include <fmt/format.h>

#include <cmath>

#include "campaign/outdated_results.h"
#include "kernel/support/shell.h"
#include "report/text/number_format.h"
#include "storage/checkpoint_folder.h"

namespace assay::report {
namespace {

using coordinator::Campaign;
using coordinator::CampaignState;
using coordinator::WorkerRecord;

std::string describe_progress(const Campaign& campaign, const campaign::CampaignStatus& campaign_status) {
  const auto& [done, expected] = campaign_status.progress;
  std::string text = fmt::format("{} in {}", pluralize(done, campaign.progress_unit().name),
                                 format_duration(Seconds{campaign.timing.wall_seconds}));
  if (campaign.state == CampaignState::Complete || !(expected > static_cast<double>(done))) return text;
  text += fmt::format(", {}% of about {}", std::floor(100 * static_cast<double>(done) / *expected),
                      format_si(*expected));
  return campaign_status.time_left
             ? fmt::format("{}; {} left", text, format_duration(*campaign_status.time_left))
             : text;
}

}  // namespace

std::vector<TextRow> status_rows(const Campaign& campaign, const campaign::CampaignStatus& campaign_status,
                                 const std::string& file) {
  std::vector<TextRow> heading{{"command", campaign.command},
                               {"state", campaign_status.state},
                               {"progress", describe_progress(campaign, campaign_status)}};
  if (!campaign.kept_work.empty() && campaign.state != CampaignState::Complete)
    heading.push_back(
        {"checkpoints", "unfinished work is kept in " + storage::checkpoint_folder_of(file).string()});
  const std::vector<std::string> outdated = campaign::why_outdated(campaign);
  for (const std::string& reason : outdated) heading.push_back({"outdated", reason});
  if (!campaign::suspected_misparses(campaign).empty()) {
    heading.push_back({"to go on", "give the command again, with a new file as --out"});
  } else if ((campaign.state != CampaignState::Complete || !outdated.empty()) &&
             campaign_status.state != "running") {
    heading.push_back({"to go on", "assay resume " + shell_quote(file)});
  }
  return heading;
}

std::vector<TextRow> rank_rows(const Campaign& campaign) {
  const std::string units(campaign.progress_unit().work_units);
  std::vector<TextRow> rows{{"rank", "threads", units, units + "/s"}};
  for (const WorkerRecord& worker : campaign.workers) {
    const std::optional<Seconds> silence = campaign::long_silence_of(worker, campaign);
    rows.push_back({std::to_string(rows.size() - 1),
                    worker.threads > 0 ? std::to_string(worker.threads) : "-", std::to_string(worker.units),
                    format_si(worker.throughput()),
                    worker.units > 0 && silence ? "no result for " + format_duration(*silence) : ""});
  }
  return rows;
}

}  // namespace assay::report
