#pragma once

#include "kernel/frontends/req/scope.h"

/// Lowers `flow` blocks, which hold differential equations such as `x' = v;`. It collects the equations into
/// a FlowSystem (flow_system.h defines its terms) and chooses the integration method. That is a fixed number
/// of Runge-Kutta steps where these are known to be enough. Otherwise it is a first try whose accuracy is
/// tested at run time, with an adaptive method as the fallback.
namespace assay::req {

/// Returns code that integrates the equations of an instance's active modes over one tick. It uses error
/// control unless all active flows give `substeps`. Errors are collected in the workspace.
ir::Block lower_flows(InstanceScope& scope);

}  // namespace assay::req
