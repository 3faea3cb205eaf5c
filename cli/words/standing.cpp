#include "cli/words/standing.h"

#include <fmt/format.h>

#include <cmath>

#include "cli/words/figures.h"
#include "cli/words/job_kinds.h"
#include "cli/words/outdated.h"
#include "kernel/base/shell.h"

namespace assay::cli {
namespace {

using coordinator::Campaign;
using coordinator::State;
using coordinator::WorkerRecord;

/// A rank is not counted on if its last result is this much older than the newest.
constexpr Seconds long_silence{30};

Seconds silence_of(const WorkerRecord& worker, const Campaign& campaign) {
  return Seconds{campaign.timing.wall_seconds - worker.last_result_at};
}

std::string describe_progress(const Campaign& campaign, const Standing& standing) {
  const auto& [done, expected] = standing.progress;
  std::string text = fmt::format("{} in {}", count_of(done, unit_of(campaign)),
                                 spell(Seconds{campaign.timing.wall_seconds}));
  if (campaign.state == State::Complete || !(expected > static_cast<double>(done))) return text;
  text += fmt::format(", {}% of about {}", std::floor(100 * static_cast<double>(done) / *expected),
                      abbreviate(*expected));
  return standing.time_left ? fmt::format("{}; {} left", text, spell(*standing.time_left)) : text;
}

}  // namespace

Standing standing_of(const Campaign& campaign, bool is_being_written) {
  const bool was_killed = campaign.state == State::Running && !is_being_written;
  Standing standing{std::string(was_killed ? "killed" : name_of(campaign.state)), campaign.progress()};
  double rate = 0;
  for (const WorkerRecord& worker : campaign.workers)
    rate += silence_of(worker, campaign) < long_silence ? worker.throughput() : 0;
  const auto& [done, expected] = standing.progress;
  if (expected && rate > 0) standing.time_left = Seconds{(*expected - static_cast<double>(done)) / rate};
  return standing;
}

std::vector<Row> heading_of(const Campaign& campaign, const Standing& standing, const std::string& file) {
  std::vector<Row> heading{{"command", campaign.command},
                           {"state", standing.state},
                           {"progress", describe_progress(campaign, standing)}};
  const std::vector<std::string> outdated = why_outdated(campaign);
  for (const std::string& reason : outdated) heading.push_back({"outdated", reason});
  if (!misreadings_of(campaign).empty()) {
    heading.push_back({"to go on", "give the command again, with a new file as --out"});
  } else if ((campaign.state != State::Complete || !outdated.empty()) && standing.state != "running") {
    heading.push_back({"to go on", "assay resume " + shell_word(file)});
  }
  return heading;
}

std::vector<Row> ranks_of(const Campaign& campaign) {
  const std::map<std::string_view, std::string> plurals{
      {"run", "runs"}, {"leaf", "leaves"}, {"instant", "shards"}, {"unit", "units"}};
  const std::string& units = plurals.at(unit_of(campaign));
  std::vector<Row> rows{{"rank", "threads", units, units + "/s"}};
  for (const WorkerRecord& worker : campaign.workers) {
    const Seconds silence = silence_of(worker, campaign);
    rows.push_back({std::to_string(rows.size() - 1),
                    worker.threads > 0 ? std::to_string(worker.threads) : "-", std::to_string(worker.units),
                    abbreviate(worker.throughput()),
                    worker.units > 0 && silence >= long_silence ? "no result for " + spell(silence) : ""});
  }
  return rows;
}

}  // namespace assay::cli
