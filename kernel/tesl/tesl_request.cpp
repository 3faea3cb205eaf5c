#include "kernel/tesl/tesl_request.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/support/diagnostic.h"

namespace assay::tesl {

TeslScript TeslRequest::parse() const {
  TeslScript script;
  parse_into(script, whole_span(file));
  return script;
}

TeslScript TeslRequest::parse_strictly() const {
  TeslScript script = parse();
  if (std::ranges::none_of(script.statements, &TeslStatement::has_constraints) &&
      std::ranges::all_of(script.clocks,
                          [](const ClockInfo& clock) { return clock.undeclared_mention.has_value(); }))
    reject(fmt::format("'{}' has no constraint and declares no clock", file.name));
  require_known_clocks(script);
  return script;
}

}  // namespace assay::tesl
