#pragma once

#include <algorithm>
#include <vector>

#include "kernel/ir/model.h"
#include "kernel/support/match.h"

namespace assay::ir {

/// Returns the condition under which the move is enabled. For a command, that is its guard. A choice needs
/// any of its parts to be enabled, and a synchronisation needs all of them. `condition_of_part` maps the
/// MoveId of a part to the part's own condition.
template <class PartCondition>
ExprId enabled_by_parts(ExprPool& pool, const Move& move, const PartCondition& condition_of_part) {
  const auto conditions_of = [&](const std::vector<MoveId>& parts) {
    std::vector<ExprId> conditions(parts.size());
    std::ranges::transform(parts, conditions.begin(), condition_of_part);
    return conditions;
  };
  return match(
      move, [](const Command& command) { return command.guard; },
      [&](const Choice& choice) { return pool.any_of(conditions_of(choice.parts)); },
      [&](const Synchronization& synchronization) {
        return pool.all_of(conditions_of(synchronization.parts));
      });
}

}  // namespace assay::ir
