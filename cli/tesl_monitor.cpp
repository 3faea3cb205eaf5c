#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <iostream>

#include "cli/json.h"
#include "cli/tesl.h"
#include "cli/words/figures.h"
#include "kernel/base/text.h"
#include "kernel/tesl/monitor.h"

namespace assay::cli {
namespace {

Words unseen_clocks(const tesl::ObservationReader& observations, const tesl::Script& script) {
  Words unseen;
  for (tesl::Clock clock = 0; clock < script.clocks.size(); ++clock) {
    if (!observations.seen.contains(clock) && !observations.dated.contains(clock))
      unseen.push_back(script.clocks[clock].name);
  }
  return unseen;
}

void tell_of_gaps(const tesl::ObservationReader& observations, const tesl::Script& script) {
  if (!observations.strangers.empty())
    warn(printable(fmt::format("these are no clocks, and are passed over: {}",
                               fmt::join(observations.strangers, ", "))));
  if (const Words unseen = unseen_clocks(observations, script); !unseen.empty())
    note(fmt::format("the trace says nothing of {}, which may do anything allowed", fmt::join(unseen, ", ")));
  if (std::ranges::any_of(script.statements, &tesl::Statement::observes))
    warn("the trace takes the place of the file's @scenario lines");
}

std::string describe_violation(const tesl::Conflict& conflict, const tesl::Script& script) {
  if (conflict.statements.empty())
    return "The trace is at odds with the clocks themselves: time goes back, or an integer tag is not "
           "whole.\n";
  const bool has_relation = std::ranges::any_of(conflict.statements, [&](std::uint32_t number) {
    return std::holds_alternative<tesl::Relation>(
        std::get<std::vector<tesl::Constraint>>(script.statements[number].body).front());
  });
  return describe(conflict, script) +
         (has_relation
              ? "Tags must agree to 16 digits. If they have fewer, give only one of the related clocks.\n"
              : "");
}

std::string_view verdict_of(const tesl::Watch& watch) {
  if (watch.violation) return "violated";
  return watch.is_certain && !watch.is_cut_short ? "conforms" : "unknown";
}

std::string describe_watch(const tesl::Watch& watch, const std::string& where, const tesl::Script& script) {
  if (watch.violation)
    return fmt::format("Violated at instant {} ({}).\n{}", watch.violation->instant, where,
                       describe_violation(*watch.violation, script));
  const std::string instants = count_of(watch.instants, "instant");
  if (!watch.is_certain)
    return fmt::format("Unknown: the equations of these {} could not be decided.\n", instants);
  return fmt::format("{} in {}.\n", watch.is_cut_short ? "Stopped early, with no violation" : "No violation",
                     instants);
}

}  // namespace

Exit monitor(const TeslCommand& command, const std::function<bool()>& is_interrupted) {
  if (!command.tesl.file) reject("--monitor needs a specification", "assay tesl SPEC.tesl --monitor TRACE");
  const tesl::Script script = jobs::TeslRequest{read_source(*command.tesl.file)}.parse_strictly();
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
  if (watch.instants == 0 && !watch.violation && !watch.is_cut_short)
    reject(fmt::format("'{}' has no instant", name));
  if (command.sitting.json) {
    const Json all{{"status", watch.is_cut_short ? "interrupted" : "complete"},
                   {"verdict", verdict_of(watch)},
                   {"steps", watch.instants},
                   {"line", watch.violation ? Json(observations->line()) : Json()},
                   {"conflict", json_of(watch.violation, script)},
                   {"ignored_columns", observations->strangers},
                   {"unseen_clocks", unseen_clocks(*observations, script)}};
    print(text_of(all, 2) + '\n');
  } else {
    print(describe_watch(watch, fmt::format("{}:{}", name, observations->line()), script));
  }
  if (watch.is_cut_short) return Exit::Interrupted;
  return verdict_of(watch) == "conforms" ? Exit::Done : Exit::Violated;
}

}  // namespace assay::cli
