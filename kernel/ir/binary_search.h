#pragma once

#include <span>

#include "kernel/ir/expression.h"

namespace assay::ir {

/// Returns a balanced tree of selections that gives values[i] for the last i with starts[i] <= key, or
/// values[0] if there is none. The starts must rise, and there must be at least one value.
ExprId select_by_binary_search(ExprPool& pool, std::span<const ExprId> values, std::span<const Value> starts,
                               ExprId key);

}  // namespace assay::ir
