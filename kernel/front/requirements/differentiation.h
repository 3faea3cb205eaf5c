#pragma once

#include <map>

#include "kernel/front/requirements/flow_system.h"

namespace assay::requirements {

/// Symbolic forward-mode differentiation with respect to time, along the solution of a flow.
class Differentiation {
 public:
  explicit Differentiation(const FlowSystem& system);

  /// Returns the time derivative of a real expression at the stage values, per second. It is valid after the
  /// slopes have been evaluated there. Jumps are ignored. Where no derivative exists, it may be infinite or
  /// NaN.
  ir::Real rate_of(ir::ExprId id);

 private:
  ir::Real rate_of(const ir::Unary& unary, ir::Real result);
  ir::Real rate_of(const ir::Binary& binary, ir::Real result);

  bool is_still(ir::Real value) { return system_.pool().constant_value(rate_of(value.id).id) == 0; }
  /// Returns the chain rule's term for one operand.
  ir::Real term(ir::Real partial_derivative, ir::Real operand);
  ir::Real sum(ir::Real a, ir::Real b) const;

  const FlowSystem& system_;
  std::map<ir::ExprId, ir::ExprId> rates_;
};

}  // namespace assay::requirements
