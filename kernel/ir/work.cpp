#include "kernel/ir/work.h"

#include <algorithm>

namespace assay::ir {

Work WorkMeter::of(ProcedureId procedure, int depth) {
  std::optional<Work>& known = known_[index(procedure)];
  if (!known) known = of(model_[procedure].body, depth);
  return *known;
}

Work WorkMeter::of(const Block& block, int depth) {
  Work all{0, 1};
  if (depth > max_depth_) return all;
  for (const Statement& statement : block) {
    Work inner;
    if (const auto* call = std::get_if<Call>(&statement.node)) inner = of(call->procedure, depth + 1);
    if (const auto* branch = std::get_if<If>(&statement.node)) {
      const Work then = of(branch->then, depth + 1);
      const Work otherwise = of(branch->otherwise, depth + 1);
      inner = {std::max(then.operations, otherwise.operations), std::max(then.depth, otherwise.depth)};
    }
    all = {all.operations + 1 + inner.operations, std::max(all.depth, inner.depth + 1)};
    for (const ExprId id : expressions_of(statement)) all.operations += model_.expressions[id].size;
  }
  return all;
}

}  // namespace assay::ir
