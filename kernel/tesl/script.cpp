#include "kernel/tesl/script.h"

#include <fmt/format.h>

#include "kernel/base/diagnostic.h"
#include "kernel/base/spelling.h"
#include "kernel/tesl/functions.h"

namespace assay::tesl {

void require_known_clocks(const Script& script) {
  std::vector<std::string> known;
  for (const ClockInfo& clock : script.clocks) {
    if (!clock.stray_mention) known.push_back(clock.name);
  }
  Diagnostics errors;
  for (const ClockInfo& clock : script.clocks) {
    if (!clock.stray_mention) continue;
    errors.attempt([&] {
      if (clock.is_tagged && names_constant(clock.name))
        reject(*clock.stray_mention,
               fmt::format("'{}' is not declared, and may mean the constant", clock.name),
               fmt::format("write {0}() for the constant, or declare a quantity: rational-quantity {0}",
                           clock.name));
      const std::string near = did_you_mean(clock.name, known);
      reject(*clock.stray_mention,
             fmt::format("no constraint or declaration names the clock '{}'", clock.name),
             near.empty() ? fmt::format("if it is meant to be free, declare it: unit-clock {}", clock.name)
                          : near);
    });
  }
  errors.throw_if_any();
}

std::vector<std::uint64_t> steps_before(const Script& script) {
  std::vector<std::uint64_t> before;
  std::uint64_t steps = 0;
  bool has_run = false;
  for (const Statement& statement : script.statements) {
    before.push_back(steps);
    const auto* observation = std::get_if<Observation>(&statement.body);
    const bool is_relative = observation != nullptr && observation->when != Observation::When::At;
    if (has_run && (statement.constrains() || is_relative))
      reject(statement.span, "when counting or monitoring, there is no telling at which instant this begins",
             "move it before the @run");
    if (const auto* directive = std::get_if<Directive>(&statement.body)) {
      steps += directive->kind == Directive::Kind::Step ? 1 : 0;
      has_run = has_run || directive->kind == Directive::Kind::Run;
    }
  }
  return before;
}

}  // namespace assay::tesl
