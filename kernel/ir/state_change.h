#pragma once

#include "kernel/ir/model.h"

namespace assay::ir {

/// Whether the branch can be proved to change the state whenever the guard holds. It spares engines
/// most of the test for a state that lasts for ever.
bool always_changes_state(const Model& model, ExprId guard, const Branch& branch);

}  // namespace assay::ir
