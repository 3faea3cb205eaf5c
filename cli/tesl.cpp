#include "cli/tesl.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "cli/campaign_session.h"
#include "cli/check_options.h"
#include "cli/commands.h"
#include "cluster/launcher.h"
#include "cluster/signals.h"
#include "kernel/support/parallel/memory.h"

namespace assay::cli {
namespace {

constexpr std::uint64_t max_instants_counted = 100'000;

/// It can be read only once, but a job may be made twice.
const Source& standard_input() {
  static const Source input{"<stdin>", read_source("/dev/stdin").text};
  return input;
}

StringList split_names(const StringList& lists) {
  StringList names;
  for (std::string list : lists) {
    std::ranges::replace(list, ',', ' ');
    for (const auto name : std::views::split(list, ' ')) {
      if (!name.empty()) names.emplace_back(name.begin(), name.end());
    }
  }
  return names;
}

}  // namespace

std::unique_ptr<tesl::TeslJob> make_job(const TeslOptions& options, std::uint64_t seed) {
  tesl::TeslSettings settings{.counted_clocks = split_names(options.counted),
                              .prints_instants = options.prints_instants};
  if (settings.counted_clocks.empty() == options.steps.has_value())
    reject("clocks to count and a number of steps go together", "such as: --count a,b --steps 10");
  if (options.steps) settings.counted_instants = options.steps->as_integer(1, max_instants_counted);
  settings.seed = read_seed(options.seed).value_or(seed);
  Source file = options.file ? read_source(*options.file) : standard_input();
  tesl::TeslRequest request{std::move(file), std::move(settings)};
  request.parse_strictly();
  return std::make_unique<tesl::TeslJob>(
      std::move(request), options.memory ? std::optional(options.memory->as_bytes()) : std::nullopt);
}

std::uint64_t local_memory_limit(const TeslOptions& options) {
  return std::min(options.memory ? options.memory->as_bytes() : UINT64_MAX, available_memory()) / 2;
}

ExitStatus run_tesl_command(const TeslCommand& command, const std::string& command_line,
                            proto::Transport& workers) {
  const CampaignSession session(command.session);
  const bool needs_job = command.tesl.file || command.session.json || command.output.file ||
                         command.tesl.steps || !command.tesl.counted.empty() || cluster::launched_rank();
  if (needs_job && !command.trace)
    return session.start(make_campaign_spec(command), command.output, cluster::launched_rank().has_value(),
                         command_line, workers);
  cluster::interrupt_reads_on_signal();
  const auto is_interrupted = [&] { return session.interruption().has_value(); };
  return command.trace ? run_tesl_monitor(command, is_interrupted) : run_tesl_repl(command, is_interrupted);
}

}  // namespace assay::cli
