#pragma once

#include <map>

#include "kernel/frontends/req/flow_system.h"

namespace assay::req {

/// Symbolic forward-mode differentiation with respect to time, along the solution of a flow (a system of
/// differential equations). For example, if x' = v, then the derivative of `x * x` is `2 * x * v`.
/// flow_system.h defines stage values and slopes.
class Differentiation {
 public:
  explicit Differentiation(const FlowSystem& system);

  /// Returns the time derivative of a real expression at the stage values, per second. It is valid after the
  /// slopes have been evaluated there. Jumps are ignored. Where no derivative exists, it may be infinite or
  /// NaN.
  ir::ExprHandle derivative_of(ir::ExprId id);

 private:
  ir::ExprHandle derivative_of(const ir::Unary& unary, ir::ExprHandle result);
  ir::ExprHandle derivative_of(const ir::Binary& binary, ir::ExprHandle result);

  bool has_zero_derivative(ir::ExprHandle value) {
    return system_.pool().constant_value(derivative_of(value.id).id) == 0;
  }
  /// Returns the chain rule's term for one operand.
  ir::ExprHandle chain_rule_term(ir::ExprHandle partial_derivative, ir::ExprHandle operand);
  ir::ExprHandle sum(ir::ExprHandle a, ir::ExprHandle b) const;

  const FlowSystem& system_;
  std::map<ir::ExprId, ir::ExprId> derivatives_;
};

}  // namespace assay::req
