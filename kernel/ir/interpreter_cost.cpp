#include "kernel/ir/interpreter_cost.h"

#include <algorithm>
#include <limits>

namespace assay::ir {

InterpreterCost InterpreterCostModel::cost_of(ProcedureId procedure, int depth) {
  std::optional<InterpreterCost>& known = cache_[index(procedure)];
  if (!known) known = cost_of(model_[procedure].body, depth);
  return *known;
}

InterpreterCost InterpreterCostModel::cost_of(const Block& block, int depth) {
  InterpreterCost all{0, 1};
  if (depth > max_depth_) return all;
  for (const Statement& statement : block) {
    InterpreterCost inner;
    if (const auto* call = std::get_if<Call>(&statement.node)) inner = cost_of(call->procedure, depth + 1);
    if (const auto* branch = std::get_if<If>(&statement.node)) {
      const InterpreterCost then = cost_of(branch->then, depth + 1);
      const InterpreterCost otherwise = cost_of(branch->otherwise, depth + 1);
      inner = {std::max(then.operations, otherwise.operations), std::max(then.depth, otherwise.depth)};
    }
    all = {all.operations + 1 + inner.operations, std::max(all.depth, inner.depth + 1)};
    for (const ExprId id : expressions_of(statement)) all.operations += model_.expressions[id].size;
  }
  return all;
}

double interpreter_operations(const Model& model, const Block& block) {
  return 1 + InterpreterCostModel(model, std::numeric_limits<int>::max()).cost_of(block, 0).operations;
}

}  // namespace assay::ir
