#pragma once

#include "kernel/ir/program.h"
#include "kernel/logic/query.h"

/// A horizon ends the operators that have no bound of their own, and leaves all others alone. An operator
/// that a bound around it can start after the horizon then ends at the last step at which it can start.
namespace assay::logic {

/// The steps of a run that bear on a query, under a horizon.
struct JudgedSteps {
  double last = 0;      ///< Infinite if a bound on a reward decides it.
  bool is_cut = false;  ///< The horizon ends an operator. If not, the query means what it does without one.
};

JudgedSteps judged_steps(const Formula& formula, std::uint32_t horizon);
JudgedSteps judged_steps(const Query& query, std::uint32_t horizon);

/// A formula that means without a horizon what this one means with it. It reads the program's clock.
Formula cut_at_horizon(const Formula& formula, std::uint32_t horizon, ir::Program& program);

}  // namespace assay::logic
