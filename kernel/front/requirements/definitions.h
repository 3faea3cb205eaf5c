#pragma once

#include "kernel/front/requirements/scope.h"

/// Lowers the declarations of variables, inputs and ports, with their initial values and distributions.
/// Errors are collected in the workspace.
namespace assay::requirements {

/// Adds IR variables for an instance's variables, inputs and ports. Those with errors are removed from
/// `scope.variables()`.
void declare_stores(Scope& scope);

// These two cover all instances. Each variable is assigned after the variables that its definition reads.
ir::Block lower_initial_values(Scope& top);
ir::Block lower_inputs(Scope& top);

}  // namespace assay::requirements
