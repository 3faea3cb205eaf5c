#pragma once

#include "kernel/front/requirements/flow_system.h"

/// Generates IR for the classical fourth-order Runge-Kutta method (RK4). Each function returns code that
/// advances the values of the quantities from the start of the tick to its end.
namespace assay::requirements {

ir::Block integrate_in_fixed_steps(const FlowSystem& system, unsigned steps);

/// Takes `system.substeps` steps, and sets `needs_refinement` unless the stages show they were accurate.
ir::Block integrate_with_test(const FlowSystem& system, ir::VarId is_in_doubt);

}  // namespace assay::requirements
