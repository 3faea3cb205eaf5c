#include "kernel/frontends/req/differentiation.h"

namespace assay::req {

using ir::BinaryOp;
using ir::ExprHandle;
using ir::ExprId;
using ir::UnaryOp;

Differentiation::Differentiation(const FlowSystem& system) : system_(system) {
  derivatives_[system[system.time_in_half_steps].id] =
      system.number(2.0 * system.substeps / system.tick()).id;
  for (const FlowSystem::Quantity& q : system.quantities)
    derivatives_[system[q.stage_value].id] = system[q.slope].id;
}

ExprHandle Differentiation::chain_rule_term(ExprHandle partial_derivative, ExprHandle operand) {
  return has_zero_derivative(operand) ? system_.number(0) : partial_derivative * derivative_of(operand.id);
}

ExprHandle Differentiation::sum(ExprHandle a, ExprHandle b) const {
  if (system_.pool().constant_value(a.id) == 0) return b;
  return system_.pool().constant_value(b.id) == 0 ? a : a + b;
}

ExprHandle Differentiation::derivative_of(ExprId id) {
  ir::ExprPool& pool = system_.pool();
  if (const auto known = derivatives_.find(id); known != derivatives_.end()) return {pool, known->second};
  const ir::Expr expr = pool[id];  // Copied, since adding expressions invalidates references into the pool.
  ExprHandle derivative = system_.number(0);
  if (expr.type != ir::Type::Real) return derivative;
  if (const auto* unary = std::get_if<ir::Unary>(&expr.node)) derivative = derivative_of(*unary, {pool, id});
  if (const auto* binary = std::get_if<ir::Binary>(&expr.node))
    derivative = derivative_of(*binary, {pool, id});
  if (const auto* choice = std::get_if<ir::Select>(&expr.node)) {
    const ExprHandle yes = derivative_of(choice->yes);
    const ExprHandle no = derivative_of(choice->no);
    derivative = yes.id == no.id ? yes : select({pool, choice->condition}, yes, no);
  }
  derivatives_[id] = derivative.id;
  return derivative;
}

ExprHandle Differentiation::derivative_of(const ir::Unary& unary, ExprHandle result) {
  const ExprHandle a{system_.pool(), unary.operand};
  const ExprHandle derivative = derivative_of(a.id);
  if (has_zero_derivative(a)) return derivative;
  switch (unary.op) {
    case UnaryOp::Negate: return apply(UnaryOp::Negate, derivative);
    case UnaryOp::Abs: return select(a < 0.0, apply(UnaryOp::Negate, derivative), derivative);
    case UnaryOp::Log: return derivative / a;
    case UnaryOp::Exp: return derivative * result;
    case UnaryOp::Sqrt: return derivative / (2.0 * result);
    case UnaryOp::Sin: return derivative * apply(UnaryOp::Cos, a);
    case UnaryOp::Cos: return apply(UnaryOp::Negate, derivative) * apply(UnaryOp::Sin, a);
    case UnaryOp::Tan: return derivative * (1.0 + result * result);
    case UnaryOp::Atan: return derivative / (1.0 + a * a);
    default: return derivative;
  }
}

ExprHandle Differentiation::derivative_of(const ir::Binary& binary, ExprHandle result) {
  const ExprHandle a{system_.pool(), binary.lhs};
  const ExprHandle b{system_.pool(), binary.rhs};
  const ExprHandle derivative_a = derivative_of(a.id);
  const ExprHandle derivative_b = derivative_of(b.id);
  if (has_zero_derivative(a) && has_zero_derivative(b)) return derivative_a;
  const auto chain_rule = [&](ExprHandle partial_a, ExprHandle partial_b) {
    const ExprHandle first = chain_rule_term(partial_a, a);
    return sum(first, chain_rule_term(partial_b, b));
  };
  switch (binary.op) {
    case BinaryOp::Subtract: return has_zero_derivative(b) ? derivative_a : derivative_a - derivative_b;
    case BinaryOp::Multiply: return chain_rule(b, a);
    case BinaryOp::Divide: return chain_rule(system_.number(1), apply(UnaryOp::Negate, result)) / b;
    case BinaryOp::Atan2: return chain_rule(b, apply(UnaryOp::Negate, a)) / (a * a + b * b);
    case BinaryOp::Power:
      return chain_rule(b * apply(BinaryOp::Power, a, b - 1.0), result * apply(UnaryOp::Log, a));
    case BinaryOp::Min: return select(a < b, derivative_a, derivative_b);
    case BinaryOp::Max: return select(b < a, derivative_a, derivative_b);
    default: return sum(derivative_a, derivative_b);
  }
}

}  // namespace assay::req
