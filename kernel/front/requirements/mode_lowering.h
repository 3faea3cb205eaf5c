#pragma once

#include "kernel/front/requirements/scope.h"

namespace assay::requirements {

/// What one instance does, without those inside it.
struct Behaviour {
  ir::Block start;  ///< Enters its initial modes.
  ir::Block tick;
};

/// Errors are noted in the workspace.
Behaviour lower_behaviour(Scope& scope);

}  // namespace assay::requirements
