#include <fmt/core.h>

#include <cmath>

#include "cli/answer_json.h"
#include "cli/commands.h"
#include "cli/figures.h"
#include "cli/opening.h"
#include "cli/text_table.h"
#include "kernel/base/shell.h"
#include "storage/store.h"

namespace assay::cli {
namespace {

using coordinator::State;
using coordinator::WorkerRecord;

/// A rank is not counted on if its last result is this much older than the newest.
constexpr Seconds long_silence{30};

Seconds silence_of(const WorkerRecord& worker, const Campaign& campaign) {
  return Seconds{campaign.timing.wall_seconds - worker.last_result_at};
}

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

std::string describe_progress(const Campaign& campaign, const Standing& standing) {
  const auto& [done, expected] = standing.progress;
  std::string text = fmt::format("{} in {}", count_of(done, unit_of(campaign)),
                                 spell(Seconds{campaign.timing.wall_seconds}));
  if (campaign.state == State::Complete || !(expected > static_cast<double>(done))) return text;
  text += fmt::format(", {}% of about {}", std::floor(100 * static_cast<double>(done) / *expected),
                      abbreviate(*expected));
  return standing.time_left ? fmt::format("{}; {} left", text, spell(*standing.time_left)) : text;
}

std::string describe_ranks(const Campaign& campaign) {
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
  return tabulate(rows);
}

}  // namespace

Exit status(const StatusCommand& command) {
  // Asked before and after, since the campaign may start or end while it is read.
  const bool was_being_written = storage::is_being_written(command.file);
  const Campaign campaign = load_campaign(command.file);
  const Standing standing =
      standing_of(campaign, was_being_written || storage::is_being_written(command.file));
  if (command.brief) {
    print(fmt::format("{} {} {} {} {}\n", standing.state, standing.progress.done,
                      static_cast<int>(exit_status(campaign)), campaign.revision, campaign.id));
  } else if (command.json) {
    print_json(campaign, command.file, standing);
  } else {
    std::vector<Row> heading{{"command", campaign.command},
                             {"state", standing.state},
                             {"progress", describe_progress(campaign, standing)}};
    if (campaign.state != State::Complete && standing.state != "running")
      heading.push_back({"to go on", "assay resume " + shell_word(command.file)});
    print(fmt::format("{}\n{}\n{}", tabulate(heading), describe_results(campaign, true),
                      describe_ranks(campaign)));
    flush_output();
    tell_troubles(campaign, command.file);
  }
  return Exit::Done;
}

}  // namespace assay::cli
