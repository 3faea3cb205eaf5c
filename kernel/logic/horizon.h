#pragma once

#include "kernel/ir/program.h"
#include "kernel/logic/query.h"

/// The meaning of a horizon. It ends each operator that has no upper bound at a fixed step of the run, and
/// does not affect bounded operators. If an enclosing bound lets an unbounded operator start after the
/// horizon, that operator ends at the last step at which it can start.
namespace assay::logic {

/// The steps of a run on which a query depends, given a horizon.
struct RelevantSteps {
  double last = 0;  ///< Infinite if a reward bound ends the query.
  bool is_truncated =
      false;  ///< Whether the horizon ends any operator. If not, it does not change the query.
};

RelevantSteps relevant_steps(const Formula& formula, std::uint32_t horizon);
RelevantSteps relevant_steps(const Query& query, std::uint32_t horizon);

/// Builds the horizon into the formula. The result reads the program's step counter.
Formula truncate_at_horizon(const Formula& formula, std::uint32_t horizon, ir::Program& program);

/// Gives each unbounded operator the horizon as its bound. Returns nothing if one is nested in another
/// temporal operator: it may start at any step, so it needs a step counter.
std::optional<Formula> with_horizon_as_bound(const Formula& formula, std::uint32_t horizon);

}  // namespace assay::logic
