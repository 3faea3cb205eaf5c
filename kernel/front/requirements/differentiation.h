#pragma once

#include <map>

#include "kernel/front/requirements/flow_system.h"

namespace assay::requirements {

/// Forward-mode differentiation along the flow.
class Differentiation {
 public:
  explicit Differentiation(const FlowSystem& system);

  /// How fast a real changes at the probes, per second, once the slopes there have been worked out. Jumps do
  /// not count. Where there is no derivative, it may be infinite or NaN.
  ir::Real rate_of(ir::ExprId id);

 private:
  ir::Real rate_of(const ir::Unary& unary, ir::Real result);
  ir::Real rate_of(const ir::Binary& binary, ir::Real result);

  bool is_still(ir::Real value) { return system_.pool().constant_value(rate_of(value.id).id) == 0; }
  /// The chain rule's term for one operand.
  ir::Real term(ir::Real partial_derivative, ir::Real operand);
  ir::Real sum(ir::Real a, ir::Real b) const;

  const FlowSystem& system_;
  std::map<ir::ExprId, ir::ExprId> rates_;
};

}  // namespace assay::requirements
