#include "kernel/ir/range_predicate.h"

#include "kernel/ir/guard_narrowing.h"
#include "kernel/ir/interval_evaluator.h"

namespace assay::ir {
namespace {

std::optional<RangePredicate> predicate_on(const Model& model, ExprId subject, const Range& allowed) {
  const auto* read = std::get_if<Read>(&model.expressions[subject].node);
  if (read == nullptr || model[read->variable].type == Type::Real) return std::nullopt;
  const std::optional<Range> range = intersection(allowed, model[read->variable].range);
  return range ? std::optional(RangePredicate{read->variable, *range}) : std::nullopt;
}

}  // namespace

std::vector<ExprId> conjuncts_of(const ExprPool& pool, ExprId condition) {
  std::vector<ExprId> conjuncts;
  for (std::vector pending{condition}; !pending.empty();) {
    const ExprId id = pending.back();
    pending.pop_back();
    const auto* binary = std::get_if<Binary>(&pool[id].node);
    if (binary != nullptr && binary->op == BinaryOp::And) {
      pending.insert(pending.end(), {binary->rhs, binary->lhs});
    } else {
      conjuncts.push_back(id);
    }
  }
  return conjuncts;
}

std::optional<RangePredicate> as_range_predicate(const Model& model, ExprId condition) {
  const ExprPool& pool = model.expressions;
  const auto& node = pool[condition].node;
  if (const auto* unary = std::get_if<Unary>(&node); unary != nullptr && unary->op == UnaryOp::Not)
    return predicate_on(model, unary->operand, {0, 0});
  const auto* binary = std::get_if<Binary>(&node);
  if (binary == nullptr) return predicate_on(model, condition, {1, 1});

  const std::optional<Comparison> comparison = as_comparison(*binary, true);
  const bool is_lhs_constant = pool.constant_value(binary->lhs).has_value();
  if (!comparison || binary->op == BinaryOp::NotEqual ||
      !(is_lhs_constant || pool.constant_value(binary->rhs)))
    return std::nullopt;
  Range allowed;
  for_each_implied_bound(
      pool, *comparison, [&](ExprId id) { return pool[id].range; },
      [&](VarId, const Range& bound) { allowed = clamp_range(bound, allowed); });
  return predicate_on(model, is_lhs_constant ? binary->rhs : binary->lhs, allowed);
}

}  // namespace assay::ir
