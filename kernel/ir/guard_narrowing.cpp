#include "kernel/ir/guard_narrowing.h"

namespace assay::ir {
namespace {

std::optional<Comparison::OrderSet> orders_of(BinaryOp op) {
  switch (op) {
    case BinaryOp::Less: return Comparison::below;
    case BinaryOp::LessEqual: return Comparison::below | Comparison::equal;
    case BinaryOp::Equal: return Comparison::equal;
    case BinaryOp::NotEqual: return Comparison::below | Comparison::above;
    default: return std::nullopt;
  }
}

}  // namespace

void for_each_implied_part(const ExprPool& pool, ExprId condition, bool holds,
                           const std::function<void(ExprId part, bool holds)>& visit) {
  const auto* unary = std::get_if<Unary>(&pool[condition].node);
  const auto* binary = std::get_if<Binary>(&pool[condition].node);
  if (unary != nullptr && unary->op == UnaryOp::Not) {
    for_each_implied_part(pool, unary->operand, !holds, visit);
  } else if (binary != nullptr && binary->op == (holds ? BinaryOp::And : BinaryOp::Or)) {
    for_each_implied_part(pool, binary->lhs, holds, visit);
    for_each_implied_part(pool, binary->rhs, holds, visit);
  } else {
    visit(condition, holds);
  }
}

std::optional<Comparison> as_comparison(const Binary& binary, bool holds) {
  const std::optional<Comparison::OrderSet> orders = orders_of(binary.op);
  if (!orders) return std::nullopt;
  return Comparison{binary.lhs, binary.rhs, holds ? *orders : Comparison::any_order ^ *orders};
}

void for_each_implied_bound(const ExprPool& pool, const Comparison& comparison,
                            const std::function<Range(ExprId)>& range_of,
                            const std::function<void(VarId, const Range&)>& constrain) {
  for (const auto& [lower, higher, orders] : {comparison, comparison.mirrored()}) {
    if ((orders & Comparison::above) != 0) continue;
    const Value gap = orders == Comparison::below && pool[lower].type == Type::Int ? 1 : 0;
    if (const auto* read = std::get_if<Read>(&pool[lower].node))
      constrain(read->variable, {-infinity, range_of(higher).high - gap});
    if (const auto* read = std::get_if<Read>(&pool[higher].node))
      constrain(read->variable, {range_of(lower).low + gap, infinity});
  }
}

}  // namespace assay::ir
