#pragma once

#include "kernel/front/requirements/scope.h"

namespace assay::requirements {

/// Integrates the equations of an instance's active modes over one tick, under error control
/// unless their flows give `substeps`. Errors are noted in the workspace.
ir::Block lower_flows(Scope& scope);

}  // namespace assay::requirements
