#include "kernel/front/requirements/differentiation.h"

namespace assay::requirements {

using ir::BinaryOp;
using ir::ExprId;
using ir::Real;
using ir::UnaryOp;

Differentiation::Differentiation(const FlowSystem& system) : system_(system) {
  rates_[system[system.half_steps].id] = system.number(2.0 * system.substeps / system.tick()).id;
  for (const FlowSystem::Quantity& q : system.quantities) rates_[system[q.probe].id] = system[q.slope].id;
}

Real Differentiation::term(Real partial_derivative, Real operand) {
  return is_still(operand) ? system_.number(0) : partial_derivative * rate_of(operand.id);
}

Real Differentiation::sum(Real a, Real b) const {
  if (system_.pool().constant_value(a.id) == 0) return b;
  return system_.pool().constant_value(b.id) == 0 ? a : a + b;
}

Real Differentiation::rate_of(ExprId id) {
  ir::ExprPool& pool = system_.pool();
  if (const auto known = rates_.find(id); known != rates_.end()) return {pool, known->second};
  const ir::Expr expr = pool[id];  // Copied, since adding expressions invalidates references into the pool.
  Real rate = system_.number(0);
  if (expr.type != ir::Type::Real) return rate;
  if (const auto* unary = std::get_if<ir::Unary>(&expr.node)) rate = rate_of(*unary, {pool, id});
  if (const auto* binary = std::get_if<ir::Binary>(&expr.node)) rate = rate_of(*binary, {pool, id});
  if (const auto* choice = std::get_if<ir::Select>(&expr.node)) {
    const Real yes = rate_of(choice->yes);
    const Real no = rate_of(choice->no);
    rate = yes.id == no.id ? yes : select({pool, choice->condition}, yes, no);
  }
  rates_[id] = rate.id;
  return rate;
}

Real Differentiation::rate_of(const ir::Unary& unary, Real result) {
  const Real a{system_.pool(), unary.operand};
  const Real rate = rate_of(a.id);
  if (is_still(a)) return rate;
  switch (unary.op) {
    case UnaryOp::Negate: return apply(UnaryOp::Negate, rate);
    case UnaryOp::Abs: return select(a < 0.0, apply(UnaryOp::Negate, rate), rate);
    case UnaryOp::Log: return rate / a;
    case UnaryOp::Exp: return rate * result;
    case UnaryOp::Sqrt: return rate / (2.0 * result);
    case UnaryOp::Sin: return rate * apply(UnaryOp::Cos, a);
    case UnaryOp::Cos: return apply(UnaryOp::Negate, rate) * apply(UnaryOp::Sin, a);
    case UnaryOp::Tan: return rate * (1.0 + result * result);
    case UnaryOp::Atan: return rate / (1.0 + a * a);
    default: return rate;
  }
}

Real Differentiation::rate_of(const ir::Binary& binary, Real result) {
  const Real a{system_.pool(), binary.lhs};
  const Real b{system_.pool(), binary.rhs};
  const Real of_a = rate_of(a.id);
  const Real of_b = rate_of(b.id);
  if (is_still(a) && is_still(b)) return of_a;
  const auto by_both = [&](Real by_a, Real by_b) {
    const Real first = term(by_a, a);
    return sum(first, term(by_b, b));
  };
  switch (binary.op) {
    case BinaryOp::Subtract: return is_still(b) ? of_a : of_a - of_b;
    case BinaryOp::Multiply: return by_both(b, a);
    case BinaryOp::Divide: return by_both(system_.number(1), apply(UnaryOp::Negate, result)) / b;
    case BinaryOp::Atan2: return by_both(b, apply(UnaryOp::Negate, a)) / (a * a + b * b);
    case BinaryOp::Power:
      return by_both(b * apply(BinaryOp::Power, a, b - 1.0), result * apply(UnaryOp::Log, a));
    case BinaryOp::Min: return select(a < b, of_a, of_b);
    case BinaryOp::Max: return select(b < a, of_a, of_b);
    default: return sum(of_a, of_b);
  }
}

}  // namespace assay::requirements
