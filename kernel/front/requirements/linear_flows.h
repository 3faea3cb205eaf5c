#pragma once

#include "kernel/front/requirements/flow_system.h"

namespace assay::requirements {

/// If the equations are x' = A x + b, where A and b stay the same within a tick and the ranges of variables
/// bound A, then the error of a step depends only on A. This gives a number of classical Runge-Kutta steps
/// that is enough in every tick, unless it would be large. Such a flow needs no test as it runs, and stays
/// linear for Z3.
std::optional<unsigned> steps_for_linear_flow(const FlowSystem& system);

}  // namespace assay::requirements
