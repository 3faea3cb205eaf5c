#pragma once

#include "kernel/frontends/req/flow_system.h"

/// Generates IR for the Dormand-Prince 5(4) embedded Runge-Kutta method, with adaptive step size. It
/// integrates a model's differential equations over one *tick* (one step of the model). flow_system.h defines
/// quantities, stage values and slopes.
namespace assay::req {

/// Returns code that integrates the whole tick from its start. Comparisons in the equations are frozen within
/// a step, and bisection locates the times at which they change. A flow that cannot be integrated is a fault.
///
/// This code is the fallback after a first try with the classical Runge-Kutta method (see runge_kutta.h).
/// Unless the variable `has_failed` is set, the quantities hold the result of that try. That result is kept
/// if it proves accurate, so a needless fallback costs only time.
ir::Block integrate_adaptively(const FlowSystem& system, ir::VarId has_failed);

}  // namespace assay::req
