#include "kernel/ir/definedness.h"

#include "kernel/support/errors.h"
#include "kernel/support/match.h"

namespace assay::ir {

ExprId Definedness::condition_for(ExprId id) {
  const Expr expr = pool_[id];
  if (!expr.range.may_fail) return pool_.boolean(true);
  if (const auto known = cache_.find(id); known != cache_.end()) return known->second;
  return cache_[id] = match(
             expr.node, [](const Constant&) -> ExprId { unreachable(); },
             [](const Read&) -> ExprId { unreachable(); },
             [&](const Element& element) { return condition_for(element.subscript); },
             [&](const Lookup& lookup) { return condition_for(lookup.subscript); },
             [&](const Unary& unary) { return condition_for(unary, expr.type); },
             [&](const Binary& binary) { return condition_for(binary, expr.type); },
             [&](const Select& choice) {
               const ExprId condition_defined = condition_for(choice.condition);
               const ExprId yes = condition_for(choice.yes);
               return pool_.both(condition_defined,
                                 pool_.select(choice.condition, yes, condition_for(choice.no)));
             });
}

ExprId Definedness::condition_for(const Unary& unary, Type type) {
  const auto [op, operand] = unary;
  const ExprId operands_defined = condition_for(operand);
  if (op == UnaryOp::CheckPastDefined || op == UnaryOp::CheckInBounds)
    return pool_.both(operands_defined, operand);
  if (op == UnaryOp::CheckFinite)
    return pool_.both(operands_defined, pool_.binary(BinaryOp::LessEqual, pool_.unary(UnaryOp::Abs, operand),
                                                     pool_.real(max_real)));
  if (type != Type::Int) return operands_defined;
  if (pool_[operand].type == Type::Int)
    return pool_.both(operands_defined, fits_an_int(pool_.unary(op, pool_.as_real(operand))));
  // For each rounding mode, the reals that round to a 32-bit int form a half-open interval.
  const bool goes_up = op == UnaryOp::Ceil;
  const Value low = min_int - (goes_up ? 1 : 0) - (op == UnaryOp::Round ? 0.5 : 0);
  const ExprId above = pool_.binary(goes_up ? BinaryOp::Less : BinaryOp::LessEqual, pool_.real(low), operand);
  const ExprId below =
      pool_.binary(goes_up ? BinaryOp::LessEqual : BinaryOp::Less, operand, pool_.real(low + 0x1p32));
  return pool_.both(operands_defined, pool_.both(above, below));
}

ExprId Definedness::condition_for(const Binary& binary, Type type) {
  const auto [op, lhs, rhs] = binary;
  const ExprId left = condition_for(lhs);
  ExprId right = condition_for(rhs);
  if ((op == BinaryOp::And || op == BinaryOp::Or) && pool_.constant_value(right) != 1)
    right = pool_.either(op == BinaryOp::Or ? lhs : pool_.negation(lhs), right);
  const ExprId operands_defined = pool_.both(left, right);
  const auto values_of = [&](ExprId id) { return Range{pool_[id].range.low, pool_[id].range.high}; };
  if (type != Type::Int || !range_of(op, type, values_of(lhs), values_of(rhs)).may_fail)
    return operands_defined;
  return pool_.both(operands_defined, operator_condition(binary));
}

ExprId Definedness::operator_condition(const Binary& binary) {
  const auto [op, lhs, rhs] = binary;
  const auto compare = [&](Value number, BinaryOp relation, ExprId id) {
    return pool_.binary(relation, pool_.constant(Type::Int, number), id);
  };
  if (op == BinaryOp::Modulo) return compare(0, BinaryOp::Less, rhs);
  if (op == BinaryOp::Remainder) return compare(0, BinaryOp::NotEqual, rhs);
  if (op == BinaryOp::CheckIndex) {
    const ExprId is_natural = compare(0, BinaryOp::LessEqual, lhs);
    return pool_.both(is_natural, pool_.binary(BinaryOp::Less, lhs, rhs));
  }
  if (op == BinaryOp::Quotient) {
    const ExprId is_not_lowest = compare(min_int, BinaryOp::NotEqual, lhs);
    const ExprId fits = pool_.either(is_not_lowest, compare(-1, BinaryOp::NotEqual, rhs));
    return pool_.both(compare(0, BinaryOp::NotEqual, rhs), fits);
  }
  const ExprId left = pool_.as_real(lhs);
  const ExprId fits = fits_an_int(pool_.binary(op, left, pool_.as_real(rhs)));
  return op == BinaryOp::Power ? pool_.both(compare(0, BinaryOp::LessEqual, rhs), fits) : fits;
}

ExprId Definedness::fits_an_int(ExprId real) {
  const ExprId above = pool_.binary(BinaryOp::LessEqual, pool_.real(min_int), real);
  return pool_.both(above, pool_.binary(BinaryOp::LessEqual, real, pool_.real(max_int)));
}

}  // namespace assay::ir
