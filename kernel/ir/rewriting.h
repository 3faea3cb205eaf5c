#pragma once

#include <functional>

#include "kernel/ir/model.h"

/// Building blocks for passes that rewrite expressions or statements.
namespace assay::ir {

using ExprMapping = std::function<ExprId(ExprId)>;

/// Copies one node from the pool `from` to the pool `to`, with each operand replaced by `map_operand`. The
/// two pools may be the same.
ExprId rebuild_node(const ExprPool& from, ExprId id, ExprPool& to, const ExprMapping& map_operand);

/// Rewrites the expressions of the block and of its nested blocks. It does not follow calls.
void replace_expressions(Block& block, const ExprMapping& replacement);

/// What becomes of a statement that a StatementRewriter has seen.
enum class RewriteAction : std::uint8_t {
  Keep,       ///< It stays, and the statements nested in it are rewritten next.
  KeepWhole,  ///< It stays, and the statements nested in it are left as they are.
  Remove,
};

/// May change the statement, and may edit `preceding`, the rewritten part of the enclosing block. Statements
/// that it appends there come before this one, and are not rewritten.
using StatementRewriter = std::function<RewriteAction(Statement& statement, Block& preceding)>;

/// Rewrites the statements of the block and of its nested blocks, in source order. It does not follow calls.
void rewrite_statements(Block& block, const StatementRewriter& rewrite);

/// Replaces each draw in the model's procedures by the block that `replace` returns for it.
void replace_draws(Model& model, const std::function<Block(const Draw&)>& replace);

}  // namespace assay::ir
