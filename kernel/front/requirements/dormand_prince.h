#pragma once

#include "kernel/front/requirements/flow_system.h"

namespace assay::requirements {

/// Integrates a whole tick anew, by the embedded pair 5(4) of Dormand and Prince with control of the step
/// size. Switches keep their positions within a step, and bisection finds where they change. What it cannot
/// integrate is a fault.
///
/// Unless `has_failed`, the quantities hold the values of the classical method. They keep those if they turn
/// out to have been accurate, so that a cautious test costs only time.
ir::Block integrate_adaptively(const FlowSystem& system, ir::VarId has_failed);

}  // namespace assay::requirements
