#pragma once

#include "kernel/front/requirements/scope.h"

/// The data dictionary. Errors are noted in the workspace.
namespace assay::requirements {

/// Adds the variables of an instance's vars, inputs and ports. It forgets those that are in error.
void declare_stores(Scope& scope);

// In all instances, each after those that it reads.
ir::Block lower_initial_values(Scope& top);
ir::Block lower_inputs(Scope& top);

}  // namespace assay::requirements
