#pragma once

#include <functional>

#include "kernel/ir/statement.h"

/// Building blocks for passes that rewrite expressions.
namespace assay::ir {

using ExprMapping = std::function<ExprId(ExprId)>;

/// Copies one node from the pool `from` to the pool `to`, with each operand replaced by `map_operand`. The
/// two pools may be the same.
ExprId rebuild_node(const ExprPool& from, ExprId id, ExprPool& to, const ExprMapping& map_operand);

/// Rewrites the expressions of the block and of its nested blocks. It does not follow calls.
void replace_expressions(Block& block, const ExprMapping& replacement);

}  // namespace assay::ir
