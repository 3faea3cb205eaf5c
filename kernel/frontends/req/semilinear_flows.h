#pragma once

#include "kernel/frontends/req/flow_system.h"
#include "kernel/frontends/req/system_matrix.h"

/// Writes a flow in the semilinear form x' = A x + b + g(x, t), which an exponential integrator needs. The
/// entries of A are constants, b is anything that stays the same within a tick, and g is the *remainder*.
/// flow_system.h defines quantities and slopes.
namespace assay::req {

/// The flow while one of some modes is active, all of which have the same matrix.
struct SemilinearFlow {
  ir::ExprId is_active;
  /// Has only the equations of those modes, and scratch variables of its own.
  FlowSystem system;
  std::vector<std::optional<ir::ExprId>> remainders;  ///< One for each equation of the system.
  SystemMatrix matrix;
  double radius = 0;   ///< Bounds the spectral radius of |A|.
  unsigned steps = 1;  ///< How many steps of an exponential integrator a tick needs.

  bool is_linear() const;
};

/// Returns nothing if an exponential integrator would not pay: if there are too many matrices, if one is too
/// large or too fast, or if the flow is not linear and its matrices hardly matter.
std::vector<SemilinearFlow> split_into_semilinear_flows(const FlowSystem& system);

}  // namespace assay::req
