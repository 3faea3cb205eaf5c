#pragma once

#include <functional>
#include <optional>

#include "kernel/ir/program.h"
#include "kernel/logic/formula.h"

namespace assay::logic {

/// What a monitor does with its verdict. Nothing comes after it in a block.
using Conclusion = std::function<ir::Block(ir::ExprId holds)>;

/// For a formula with at most one temporal operator, and only negations around it. It needs no variables,
/// works in continuous time too, and knows of no horizon. Nothing for any other formula.
std::optional<ir::Monitor> make_path_monitor(ir::Program& program, const Formula& formula,
                                             const Conclusion& conclude);

}  // namespace assay::logic
