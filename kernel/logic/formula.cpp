#include "kernel/logic/formula.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/support/diagnostic.h"

namespace assay::logic {

Formula::Formula(Node node) {
  node.is_temporal = node.kind == Kind::Next || node.kind == Kind::Until;
  for (const Formula& operand : node.operands) {
    node.size += operand->size;
    node.depth = std::max(node.depth, operand->depth + 1);
    node.is_temporal = node.is_temporal || operand->is_temporal;
  }
  node_ = std::make_shared<const Node>(std::move(node));
}

void check_size(const Formula& formula, const Span& span) {
  if (formula->size <= max_formula_size && formula->depth <= max_formula_depth) return;
  reject(span,
         fmt::format("written out, this formula is past the limit of {} nested operators or {:.0f} in all",
                     max_formula_depth, max_formula_size));
}

ir::ExprId condition_of(ir::ExprPool& pool, const Formula& formula) {
  if (formula->kind == Formula::Kind::Atom) return formula->condition;
  const ir::ExprId first = condition_of(pool, formula->operands[0]);
  if (formula->kind == Formula::Kind::Not) return pool.negation(first);
  const ir::ExprId second = condition_of(pool, formula->operands[1]);
  return formula->kind == Formula::Kind::And ? pool.both(first, second) : pool.either(first, second);
}

std::optional<SimplePath> as_simple_path(const Formula& formula) {
  const std::vector<Formula>& operands = formula->operands;
  if (formula->kind == Formula::Kind::Not) {
    std::optional<SimplePath> path = as_simple_path(operands[0]);
    if (path) path->is_negated = !path->is_negated;
    return path;
  }
  if (formula->kind != Formula::Kind::Until || operands[0]->is_temporal || operands[1]->is_temporal)
    return std::nullopt;
  return SimplePath{operands[0], operands[1], formula->window, false};
}

}  // namespace assay::logic
