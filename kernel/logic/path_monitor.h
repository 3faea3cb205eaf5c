#pragma once

#include <functional>
#include <optional>

#include "kernel/ir/program.h"
#include "kernel/logic/formula.h"

/// The monitor for a simple path formula, such as `a U[s,t] b` or `X a`. It needs no automaton and no
/// variables, because it only compares the time with the bounds. It also works in continuous time.
namespace assay::logic {

/// Builds the code that handles a verdict. That code is always last in its block.
using VerdictAction = std::function<ir::Block(ir::ExprId holds)>;

/// The formula must have at most one temporal operator, with only negations around it. For any other formula,
/// this returns nothing. It does not apply a horizon.
std::optional<ir::Monitor> make_path_monitor(ir::Program& program, const Formula& formula,
                                             const VerdictAction& on_verdict);

}  // namespace assay::logic
