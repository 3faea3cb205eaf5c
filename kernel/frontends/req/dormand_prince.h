#pragma once

#include "kernel/frontends/req/flow_system.h"

/// Generates IR for the Dormand-Prince 5(4) embedded Runge-Kutta method, with adaptive step size.
namespace assay::req {

/// Returns code that integrates the whole tick from its start. Comparisons in the equations are frozen within
/// a step, and bisection locates the times at which they change. A flow that cannot be integrated is a fault.
///
/// Unless `has_failed` is set, the quantities already hold the result of the classical Runge-Kutta method.
/// That result is kept if it proves accurate, so a false alarm of the accuracy test costs only time.
ir::Block integrate_adaptively(const FlowSystem& system, ir::VarId has_failed);

}  // namespace assay::req
