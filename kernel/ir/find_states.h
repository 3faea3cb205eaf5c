#pragma once

#include <optional>
#include <vector>

#include "kernel/ir/model.h"

/// Enumerates the states that satisfy a condition, by interval branch and prune.
namespace assay::ir {

/// Returns up to `wanted` states in which the condition holds, or nothing if the search exceeds its budget.
/// All variables must be ints or Booleans. Throws EvaluationError.
std::optional<std::vector<State>> find_states(const Model& model, ExprId condition, std::size_t wanted);

}  // namespace assay::ir
