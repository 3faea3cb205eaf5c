#include "kernel/tesl/script.h"

#include <fmt/format.h>

#include "kernel/support/diagnostic.h"
#include "kernel/support/spelling.h"
#include "kernel/tesl/math_functions.h"

namespace assay::tesl {

void require_known_clocks(const TeslScript& script) {
  std::vector<std::string> known;
  for (const ClockInfo& clock : script.clocks) {
    if (!clock.undeclared_mention) known.push_back(clock.name);
  }
  Diagnostics errors;
  for (const ClockInfo& clock : script.clocks) {
    if (!clock.undeclared_mention) continue;
    errors.attempt([&] {
      if (clock.is_tagged && is_constant_name(clock.name))
        reject(*clock.undeclared_mention,
               fmt::format("'{}' is not declared, and may mean the constant", clock.name),
               fmt::format("write {0}() for the constant, or declare a quantity: rational-quantity {0}",
                           clock.name));
      const std::string near = did_you_mean(clock.name, known);
      reject(*clock.undeclared_mention,
             fmt::format("no constraint or declaration names the clock '{}'", clock.name),
             near.empty() ? fmt::format("if it is meant to be free, declare it: unit-clock {}", clock.name)
                          : near);
    });
  }
  errors.throw_if_any();
}

std::vector<std::uint64_t> step_counts_before_statements(const TeslScript& script) {
  std::vector<std::uint64_t> before;
  std::uint64_t steps = 0;
  bool has_run = false;
  for (const TeslStatement& statement : script.statements) {
    before.push_back(steps);
    const auto* observation = std::get_if<ScenarioDirective>(&statement.body);
    const bool is_relative = observation != nullptr && observation->when != ScenarioDirective::When::At;
    if (has_run && (statement.has_constraints() || is_relative))
      reject(statement.span, "when counting or monitoring, there is no telling at which instant this begins",
             "move it before the @run");
    if (const auto* directive = std::get_if<TeslDirective>(&statement.body)) {
      steps += directive->kind == TeslDirective::Kind::Step ? 1 : 0;
      has_run = has_run || directive->kind == TeslDirective::Kind::Run;
    }
  }
  return before;
}

}  // namespace assay::tesl
