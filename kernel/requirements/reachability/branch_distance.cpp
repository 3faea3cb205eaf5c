#include "kernel/requirements/reachability/branch_distance.h"

#include <algorithm>

namespace assay::reachability {
namespace {

using ir::BinaryOp;

/// Returns the distance of a comparison that does not have the wanted truth value. `epsilon` is the further
/// change that a strict inequality needs once the two sides are equal.
double comparison_distance(BinaryOp op, bool wanted, ir::Value a, ir::Value b, double epsilon) {
  const bool wants_equality = (op == BinaryOp::Equal) == wanted;
  if (op == BinaryOp::Equal || op == BinaryOp::NotEqual) return wants_equality ? std::abs(a - b) : 1;
  const bool is_strict = (op == BinaryOp::Less) == wanted;
  return std::abs(a - b) + (is_strict ? epsilon : 0);
}

/// Returns how far the expression is from having the wanted truth value. If both operands of `&&` or `||`
/// must change, their distances add up. If one is enough, the smaller distance counts.
double distance(const ir::ExprPool& pool, ir::ExprId id, bool wanted, ir::StateView state) try {
  if (const auto* unary = std::get_if<ir::Unary>(&pool[id].node);
      unary != nullptr && unary->op == ir::UnaryOp::Not)
    return distance(pool, unary->operand, !wanted, state);
  const auto* binary = std::get_if<ir::Binary>(&pool[id].node);
  if (binary != nullptr && (binary->op == BinaryOp::And || binary->op == BinaryOp::Or)) {
    const double left = distance(pool, binary->lhs, wanted, state);
    if ((binary->op == BinaryOp::And) != wanted)
      return left == 0 ? 0 : std::min(left, distance(pool, binary->rhs, wanted, state));
    const double right = distance(pool, binary->rhs, wanted, state);
    // The left operand may be a guard without which the right one is undefined.
    return left + (left > 0 && std::isinf(right) ? 1 : right);
  }
  if (binary == nullptr) return (evaluate(pool, id, state) != 0) == wanted ? 0 : 1;
  const ir::Value a = evaluate(pool, binary->lhs, state);
  const ir::Value b = evaluate(pool, binary->rhs, state);
  if ((apply(binary->op, ir::Type::Bool, a, b) != 0) == wanted) return 0;
  const double epsilon = pool[binary->lhs].type == ir::Type::Real ? std::numeric_limits<double>::min() : 1;
  const double size = comparison_distance(binary->op, wanted, a, b, epsilon);
  return std::isnan(size) ? ir::infinity : size;
} catch (const ir::EvaluationError&) {
  return ir::infinity;
}

}  // namespace

double branch_distance(const ir::ExprPool& pool, ir::ExprId condition, ir::StateView state) {
  return distance(pool, condition, true, state);
}

}  // namespace assay::reachability
