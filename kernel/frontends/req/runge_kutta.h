#pragma once

#include "kernel/frontends/req/flow_system.h"

/// Generates IR for the classical fourth-order Runge-Kutta method (RK4). Each function returns code that
/// advances the values of the quantities from the start of the tick to its end. flow_system.h defines
/// quantities, stages and slopes.
namespace assay::req {

ir::Block integrate_in_fixed_steps(const FlowSystem& system, unsigned steps);

/// Takes the `substeps` of the system. The code sets the variable
/// `needs_refinement` unless the slopes at the stages show that the steps were accurate.
ir::Block integrate_with_accuracy_test(const FlowSystem& system, ir::VarId needs_refinement);

}  // namespace assay::req
