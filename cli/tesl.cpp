#include "cli/tesl.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/sitting.h"
#include "cluster/launcher.h"
#include "cluster/signals.h"
#include "kernel/parallel/memory.h"

namespace assay::cli {
namespace {

constexpr std::uint64_t most_instants_counted = 100'000;

/// It can be read only once, but a job may be made twice.
const Source& standard_input() {
  static const Source input{"<stdin>", read_source("/dev/stdin").text};
  return input;
}

Words names_in(const Words& lists) {
  Words names;
  for (std::string list : lists) {
    std::ranges::replace(list, ',', ' ');
    for (const auto name : std::views::split(list, ' ')) {
      if (!name.empty()) names.emplace_back(name.begin(), name.end());
    }
  }
  return names;
}

}  // namespace

std::unique_ptr<jobs::TeslJob> make_job(const TeslOptions& options, std::uint64_t seed) {
  tesl::Settings settings{.counted = names_in(options.counted), .prints_instants = options.prints_instants};
  if (settings.counted.empty() == options.steps.has_value())
    reject("clocks to count and a number of steps go together", "such as: --count a,b --steps 10");
  if (options.steps) settings.counted_instants = options.steps->whole(1, most_instants_counted);
  settings.seed = read_seed(options.seed).value_or(seed);
  Source file = options.file ? read_source(*options.file) : standard_input();
  jobs::TeslRequest request{std::move(file), std::move(settings)};
  request.parse_strictly();
  return std::make_unique<jobs::TeslJob>(
      std::move(request), options.memory ? std::optional(options.memory->bytes()) : std::nullopt);
}

std::uint64_t memory_here(const TeslOptions& options) {
  return std::min(options.memory ? options.memory->bytes() : UINT64_MAX, available_memory()) / 2;
}

Exit solve(const TeslCommand& command, const std::string& command_line, proto::Transport& crew) {
  const Sitting sitting(command.sitting);
  const bool needs_job = command.tesl.file || command.sitting.json || command.output.file ||
                         command.tesl.steps || !command.tesl.counted.empty() || cluster::launched_rank();
  if (needs_job && !command.trace)
    return sitting.start(blueprint_of(command), command.output, cluster::launched_rank().has_value(),
                         command_line, crew);
  cluster::let_signals_end_reads();
  const auto is_interrupted = [&] { return sitting.interruption().has_value(); };
  return command.trace ? monitor(command, is_interrupted) : converse(command, is_interrupted);
}

}  // namespace assay::cli
