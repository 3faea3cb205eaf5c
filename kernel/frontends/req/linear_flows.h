#pragma once

#include "kernel/frontends/req/flow_system.h"

/// Chooses a fixed number of integration steps for a linear flow (system of differential equations), from a
/// bound on its spectral radius. flow_system.h defines quantities and slopes.
///
/// The *requested* steps are the model's `substeps`, by default 1. A quantity *starts from rest* if its slope
/// is 0 at the start of a tick. It then moves very little, so its error is larger relative to that distance.
namespace assay::req {

/// Suppose the equations are x' = A x + b, where A and b are constant within a tick and the variables' ranges
/// bound A. Then the relative error of a step depends only on A. This returns a number of classical
/// Runge-Kutta steps that is enough in every tick, or nothing if the flow is not linear or needs many steps.
/// With a fixed number, the flow needs no accuracy test at run time, and it stays linear for Z3.
std::optional<unsigned> steps_for_linear_flow(const FlowSystem& system);

}  // namespace assay::req
