#include "kernel/ir/range_predicate.h"

#include <algorithm>

namespace assay::ir {
namespace {

std::optional<RangePredicate> predicate_on(const Model& model, ExprId subject, Value low, Value high) {
  const auto* read = std::get_if<Read>(&model.expressions[subject].node);
  if (read == nullptr || model[read->variable].type == Type::Real) return std::nullopt;
  const Range& declared = model[read->variable].range;
  const Range range{std::max(low, declared.low), std::min(high, declared.high)};
  return range.low <= range.high ? std::optional(RangePredicate{read->variable, range}) : std::nullopt;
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
    return predicate_on(model, unary->operand, 0, 0);
  const auto* binary = std::get_if<Binary>(&node);
  if (binary == nullptr) return predicate_on(model, condition, 1, 1);

  const auto [op, lhs, rhs] = *binary;
  const std::optional<Value> left = pool.constant_value(lhs);
  const std::optional<Value> bound = left ? left : pool.constant_value(rhs);
  if (!bound) return std::nullopt;
  if (op == BinaryOp::Equal) return predicate_on(model, left ? rhs : lhs, *bound, *bound);
  if (op != BinaryOp::Less && op != BinaryOp::LessEqual) return std::nullopt;
  const Value gap = op == BinaryOp::Less ? 1 : 0;
  return left ? predicate_on(model, rhs, *bound + gap, infinity)
              : predicate_on(model, lhs, -infinity, *bound - gap);
}

}  // namespace assay::ir
