// `assay tesl --monitor` checks whether a recorded trace conforms to a TESL specification.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <iostream>

#include "cli/tesl.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/text.h"
#include "kernel/tesl/monitor.h"
#include "report/tesl/monitor_report.h"

namespace assay::cli {
namespace {

void warn_of_unobserved(const tesl::ObservationReader& observations, const tesl::TeslScript& script) {
  if (!observations.unmatched_names.empty())
    warn(printable(fmt::format("these are no clocks, and are passed over: {}",
                               fmt::join(observations.unmatched_names, ", "))));
  if (const StringList unseen = report::unseen_clocks(observations, script); !unseen.empty())
    note(fmt::format("the trace says nothing of {}, which may do anything allowed", fmt::join(unseen, ", ")));
  if (std::ranges::any_of(script.statements, &tesl::TeslStatement::is_scenario))
    warn("the trace takes the place of the file's @scenario lines");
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
    print(report::monitor_json(result, *observations, script));
  } else {
    print(report::describe_monitor_result(result, fmt::format("{}:{}", name, observations->line()), script));
  }
  if (result.stopped_early) return ExitStatus::Interrupted;
  return result.conforms() ? ExitStatus::Done : ExitStatus::Violated;
}

}  // namespace assay::cli
