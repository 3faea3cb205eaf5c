#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <iostream>

#include "cli/json.h"
#include "cli/tesl.h"
#include "kernel/support/text.h"
#include "kernel/tesl/monitor.h"
#include "report/text/number_format.h"

namespace assay::cli {
namespace {

StringList unseen_clocks(const tesl::ObservationReader& observations, const tesl::TeslScript& script) {
  StringList unseen;
  for (tesl::ClockId clock = 0; clock < script.clocks.size(); ++clock) {
    if (!observations.clocks_with_ticks.contains(clock) && !observations.clocks_with_tags.contains(clock))
      unseen.push_back(script.clocks[clock].name);
  }
  return unseen;
}

void warn_of_unobserved(const tesl::ObservationReader& observations, const tesl::TeslScript& script) {
  if (!observations.unmatched_names.empty())
    warn(printable(fmt::format("these are no clocks, and are passed over: {}",
                               fmt::join(observations.unmatched_names, ", "))));
  if (const StringList unseen = unseen_clocks(observations, script); !unseen.empty())
    note(fmt::format("the trace says nothing of {}, which may do anything allowed", fmt::join(unseen, ", ")));
  if (std::ranges::any_of(script.statements, &tesl::TeslStatement::is_scenario))
    warn("the trace takes the place of the file's @scenario lines");
}

std::string describe_violation(const tesl::TeslUnsatCore& conflict, const tesl::TeslScript& script) {
  if (conflict.statements.empty())
    return "The trace is at odds with the clocks themselves: time goes back, or an integer tag is not "
           "whole.\n";
  const bool has_relation = std::ranges::any_of(conflict.statements, [&](std::uint32_t number) {
    return std::holds_alternative<tesl::TagRelation>(
        std::get<std::vector<tesl::TeslConstraint>>(script.statements[number].body).front());
  });
  return describe(conflict, script) +
         (has_relation
              ? "Tags must agree to 16 digits. If they have fewer, give only one of the related clocks.\n"
              : "");
}

std::string_view verdict_of(const tesl::TeslMonitorResult& result) {
  if (result.violation) return "violated";
  return result.is_certain && !result.stopped_early ? "conforms" : "unknown";
}

std::string describe_monitor_result(const tesl::TeslMonitorResult& result, const std::string& where,
                                    const tesl::TeslScript& script) {
  if (result.violation)
    return fmt::format("Violated at instant {} ({}).\n{}", result.violation->instant, where,
                       describe_violation(*result.violation, script));
  const std::string instants = report::pluralize(result.instants, "instant");
  if (!result.is_certain)
    return fmt::format("Unknown: the equations of these {} could not be decided.\n", instants);
  return fmt::format("{} in {}.\n",
                     result.stopped_early ? "Stopped early, with no violation" : "No violation", instants);
}

}  // namespace

ExitStatus run_tesl_monitor(const TeslCommand& command, const std::function<bool()>& is_interrupted) {
  if (!command.tesl.file) reject("--monitor needs a specification", "assay tesl SPEC.tesl --monitor TRACE");
  const tesl::TeslScript script = tesl::TeslRequest{read_source(*command.tesl.file)}.parse_strictly();
  const bool is_piped = command.trace == "-";
  const std::string name = is_piped ? "<stdin>" : *command.trace;
  std::ifstream file;
  if (!is_piped) file.open(name, std::ios::binary);
  if (!is_piped && (!file || std::filesystem::is_directory(name)))
    reject(fmt::format("cannot read '{}'", name));
  const auto observations = tesl::ObservationReader::open(is_piped ? std::cin : file, name, script);
  warn_of_unobserved(*observations, script);

  tesl::TeslMonitorResult result =
      tesl::monitor_trace(script, *observations, local_memory_limit(command.tesl), is_interrupted);
  result.stopped_early = !result.violation && (result.stopped_early || is_interrupted());
  if (result.instants == 0 && !result.violation && !result.stopped_early)
    reject(fmt::format("'{}' has no instant", name));
  if (command.session.json) {
    const Json all{{"status", result.stopped_early ? "interrupted" : "complete"},
                   {"verdict", verdict_of(result)},
                   {"steps", result.instants},
                   {"line", result.violation ? Json(observations->line()) : Json()},
                   {"conflict", to_json_value(result.violation, script)},
                   {"ignored_columns", observations->unmatched_names},
                   {"unseen_clocks", unseen_clocks(*observations, script)}};
    print(dump_json(all, 2) + '\n');
  } else {
    print(describe_monitor_result(result, fmt::format("{}:{}", name, observations->line()), script));
  }
  if (result.stopped_early) return ExitStatus::Interrupted;
  return verdict_of(result) == "conforms" ? ExitStatus::Done : ExitStatus::Violated;
}

}  // namespace assay::cli
