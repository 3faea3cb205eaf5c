#include <fmt/format.h>

#include <fstream>
#include <iostream>

#include "cli/figures.h"
#include "cli/json.h"
#include "cli/tesl.h"
#include "kernel/base/text.h"
#include "kernel/tesl/monitor.h"

namespace assay::cli {
namespace {

void tell_of_gaps(const tesl::ObservationReader& observations, const tesl::Script& script) {
  if (!observations.strangers.empty())
    warn(printable(fmt::format("these are no clocks, and are passed over: {}",
                               fmt::join(observations.strangers, ", "))));
  Words unseen;
  for (tesl::Clock clock = 0; clock < script.clocks.size(); ++clock) {
    if (!observations.seen.contains(clock) && !observations.dated.contains(clock))
      unseen.push_back(script.clocks[clock].name);
  }
  if (!unseen.empty())
    note(fmt::format("the trace says nothing of {}, which may do anything allowed", fmt::join(unseen, ", ")));
}

std::string_view verdict_of(const tesl::Watch& watch) {
  if (watch.violation) return "violated";
  return watch.is_certain && !watch.is_cut_short ? "conforms" : "unknown";
}

std::string describe_watch(const tesl::Watch& watch, const std::string& where, const tesl::Script& script) {
  if (watch.violation)
    return fmt::format("Violated at instant {} ({}).\n{}", watch.violation->instant, where,
                       describe(*watch.violation, script));
  const std::string instants = count_of(watch.instants, "instant");
  if (!watch.is_certain)
    return fmt::format("Unknown: the equations of these {} could not be decided.\n", instants);
  return fmt::format("{} in {}.\n", watch.is_cut_short ? "Stopped early, with no violation" : "No violation",
                     instants);
}

}  // namespace

Exit monitor(const TeslCommand& command, const std::function<bool()>& is_interrupted) {
  if (!command.tesl.file) reject("--monitor needs a specification", "assay tesl SPEC.tesl --monitor TRACE");
  const tesl::Script script = jobs::TeslRequest{read_source(*command.tesl.file)}.parse();
  const bool is_piped = command.trace == "-";
  const std::string name = is_piped ? "<stdin>" : *command.trace;
  std::ifstream file;
  if (!is_piped) file.open(name, std::ios::binary);
  if (!is_piped && (!file || std::filesystem::is_directory(name)))
    reject(fmt::format("cannot read '{}'", name));
  const auto observations = tesl::ObservationReader::open(is_piped ? std::cin : file, name, script);
  tell_of_gaps(*observations, script);

  tesl::Watch watch = tesl::monitor(script, *observations, memory_here(command.tesl), is_interrupted);
  watch.is_cut_short = !watch.violation && (watch.is_cut_short || is_interrupted());
  if (command.sitting.json) {
    const Json all{{"status", watch.is_cut_short ? "interrupted" : "complete"},
                   {"verdict", verdict_of(watch)},
                   {"steps", watch.instants},
                   {"line", watch.violation ? Json(observations->line()) : Json()},
                   {"conflict", json_of(watch.violation, script)}};
    print(all.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
  } else {
    print(describe_watch(watch, fmt::format("{}:{}", name, observations->line()), script));
  }
  if (watch.is_cut_short) return Exit::Interrupted;
  return verdict_of(watch) == "conforms" ? Exit::Done : Exit::Violated;
}

}  // namespace assay::cli
