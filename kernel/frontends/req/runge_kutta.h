#pragma once

#include "kernel/frontends/req/flow_system.h"

/// Generates IR for the classical fourth-order Runge-Kutta method (RK4). Each function returns code that
/// advances the values of the quantities from the start of the tick to its end.
namespace assay::req {

ir::Block integrate_in_fixed_steps(const FlowSystem& system, unsigned steps);

/// Takes the steps of the FirstTry, and sets `needs_refinement` unless the stages show they were accurate.
ir::Block integrate_with_accuracy_test(const FlowSystem& system, ir::VarId needs_refinement);

}  // namespace assay::req
