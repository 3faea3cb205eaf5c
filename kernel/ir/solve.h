#pragma once

#include <optional>
#include <vector>

#include "kernel/ir/model.h"

namespace assay::ir {

/// Up to `wanted` states in which the condition holds, or nothing if the search ran out of budget.
/// The variables must be ints and Booleans. Throws EvaluationError.
std::optional<std::vector<State>> find_states(const Model& model, ExprId condition, std::size_t wanted);

}  // namespace assay::ir
