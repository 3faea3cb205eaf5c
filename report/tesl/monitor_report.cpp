#include "report/tesl/monitor_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/support/syntax/json.h"
#include "kernel/tesl/tesl_result.h"
#include "report/text/number_format.h"

namespace assay::report {
namespace {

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
  return result.conforms() ? "conforms" : "unknown";
}

}  // namespace

std::vector<std::string> unseen_clocks(const tesl::ObservationReader& observations,
                                       const tesl::TeslScript& script) {
  std::vector<std::string> unseen;
  for (tesl::ClockId clock = 0; clock < script.clocks.size(); ++clock) {
    if (!observations.clocks_with_ticks.contains(clock) && !observations.clocks_with_tags.contains(clock))
      unseen.push_back(script.clocks[clock].name);
  }
  return unseen;
}

std::string describe_monitor_result(const tesl::TeslMonitorResult& result, const std::string& where,
                                    const tesl::TeslScript& script) {
  if (result.violation)
    return fmt::format("Violated at instant {} ({}).\n{}", result.violation->instant, where,
                       describe_violation(*result.violation, script));
  const std::string instants = pluralize(result.instants, "instant");
  if (!result.is_certain)
    return fmt::format("Unknown: the equations of these {} could not be decided.\n", instants);
  return fmt::format("{} in {}.\n",
                     result.stopped_early ? "Stopped early, with no violation" : "No violation", instants);
}

std::string monitor_json(const tesl::TeslMonitorResult& result, const tesl::ObservationReader& observations,
                         const tesl::TeslScript& script) {
  return syntax::format_json(
      {{"status", name_of(result.stopped_early ? Completion::Interrupted : Completion::Complete)},
       {"verdict", verdict_of(result)},
       {"steps", result.instants},
       {"line", value_if(result.violation.has_value(), observations.line())},
       {"conflict", conflict_field(result.violation, script)},
       {"ignored_columns", observations.unmatched_names},
       {"unseen_clocks", unseen_clocks(observations, script)}});
}

}  // namespace assay::report
