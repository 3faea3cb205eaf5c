#include "kernel/ir/state_change.h"

#include <algorithm>

namespace assay::ir {
namespace {

bool is_read_of(const ExprPool& pool, ExprId id, VarId variable) {
  const auto* read = std::get_if<Read>(&pool[id].node);
  return read != nullptr && read->variable == variable;
}

/// Whether `condition` has the truth value `!wanted` in every state where `variable` is `value`.
bool rules_out(const ExprPool& pool, ExprId condition, bool wanted, VarId variable, Value value) {
  if (is_read_of(pool, condition, variable)) return (value != 0) != wanted;
  if (const auto* unary = std::get_if<Unary>(&pool[condition].node)) {
    return rules_out(pool, unary->operand, !wanted, variable, value);
  }
  const auto* binary = std::get_if<Binary>(&pool[condition].node);
  if (binary == nullptr) return false;
  if (binary->op == BinaryOp::And || binary->op == BinaryOp::Or) {
    const bool left = rules_out(pool, binary->lhs, wanted, variable, value);
    const bool right = rules_out(pool, binary->rhs, wanted, variable, value);
    return (binary->op == BinaryOp::And) == wanted ? left || right : left && right;
  }
  const auto side = [&](ExprId id) {
    return is_read_of(pool, id, variable) ? Range::exactly(value) : pool[id].range;
  };
  return !range_of(binary->op, Type::Bool, side(binary->lhs), side(binary->rhs)).contains(wanted ? 1 : 0);
}

bool always_changes(const ExprPool& pool, ExprId guard, const Assignment& assignment) {
  const Expr& value = pool[assignment.value];
  if (const auto* constant = std::get_if<Constant>(&value.node)) {
    return rules_out(pool, guard, true, assignment.variable, constant->value);
  }
  if (const auto* unary = std::get_if<Unary>(&value.node)) {
    return unary->op == UnaryOp::Not && is_read_of(pool, unary->operand, assignment.variable);
  }
  const auto* binary = std::get_if<Binary>(&value.node);
  return binary != nullptr && value.type == Type::Int &&
         (binary->op == BinaryOp::Add || binary->op == BinaryOp::Subtract) &&
         is_read_of(pool, binary->lhs, assignment.variable) && !pool[binary->rhs].range.contains(0);
}

}  // namespace

bool always_changes_state(const Model& model, ExprId guard, const Branch& branch) {
  return std::ranges::any_of(branch.update, [&](const Assignment& assignment) {
    return model[assignment.variable].role != Role::Transient &&
           always_changes(model.expressions, guard, assignment);
  });
}

}  // namespace assay::ir
