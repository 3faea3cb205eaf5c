#pragma once

#include "kernel/front/requirements/scope.h"

namespace assay::requirements {

/// What the connections of all instances do.
struct Wiring {
  ir::Block deliver;  ///< As a tick begins: from the sends of the last one, and from inputs, to in ports.
  ir::Block forward;  ///< As it ends: from the out ports of inner instances to those around them.
};

/// Errors are noted in the workspace.
Wiring lower_wiring(Scope& top);

}  // namespace assay::requirements
