#pragma once

#include "kernel/frontends/req/scope.h"

/// Lowers the declarations of variables, inputs and ports, with their initial values and distributions.
/// Errors are collected in the workspace.
namespace assay::req {

/// Adds IR variables for an instance's variables, inputs and ports. Those with errors are removed from
/// `scope.variables()`.
void declare_variables(InstanceScope& scope);

// These two cover all instances. Each variable is assigned after the variables that its definition reads.
ir::Block lower_initial_values(InstanceScope& top);
ir::Block lower_inputs(InstanceScope& top);

}  // namespace assay::req
