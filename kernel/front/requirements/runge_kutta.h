#pragma once

#include "kernel/front/requirements/flow_system.h"

/// The classical method of order 4. Each block takes the values of the quantities from the start of the tick
/// to its end.
namespace assay::requirements {

ir::Block integrate_in_fixed_steps(const FlowSystem& system, unsigned steps);

/// In the substeps that the flows ask for. It sets the flag unless their stages show that they were accurate.
ir::Block integrate_with_test(const FlowSystem& system, ir::VarId is_in_doubt);

}  // namespace assay::requirements
