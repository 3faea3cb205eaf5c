#pragma once

#include "kernel/front/requirements/statements.h"

namespace assay::requirements {

/// Fires at most one transition of an instance's active modes. Errors are noted in the workspace.
ir::Block lower_transitions(Scope& scope, StatementLowering& statements);

/// The modes that are entered on the way from inside `outer` to `target`, and then to its initial modes.
std::vector<Mode*> modes_entered(const Mode& outer, Mode& target);

}  // namespace assay::requirements
