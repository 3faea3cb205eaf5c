#pragma once

#include "kernel/frontends/req/scope.h"

/// Lowers `flow` blocks. It collects their differential equations and chooses the integration method: fixed
/// Runge-Kutta steps where these are known to be enough, and otherwise a tested step with an adaptive
/// fallback.
namespace assay::req {

/// Returns code that integrates the equations of an instance's active modes over one tick. It uses error
/// control unless all active flows give `substeps`. Errors are collected in the workspace.
ir::Block lower_flows(InstanceScope& scope);

}  // namespace assay::req
