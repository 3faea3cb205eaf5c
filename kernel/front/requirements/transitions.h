#pragma once

#include "kernel/front/requirements/statements.h"

/// Lowers mode transitions: their priorities and weights, and their rollback when a target's guard is false.
namespace assay::requirements {

/// Returns code that fires at most one transition of the instance's active modes. Errors are collected in the
/// workspace.
ir::Block lower_transitions(Scope& scope, StatementLowering& statements);

/// Returns the modes that a transition enters, outermost first: those below `outer` down to `target`, and
/// then the initial modes inside `target`.
std::vector<Mode*> modes_entered(const Mode& outer, Mode& target);

}  // namespace assay::requirements
