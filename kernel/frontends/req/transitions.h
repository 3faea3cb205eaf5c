#pragma once

#include "kernel/frontends/req/statements.h"

/// Lowers mode transitions: their priorities and weights, and their rollback when a target's guard is false.
namespace assay::req {

/// Returns code that fires at most one transition of the instance's active modes. Errors are collected in the
/// workspace.
ir::Block lower_transitions(InstanceScope& scope, StatementLowering& statements);

/// Returns the modes that a transition enters, outermost first: those below `outer` down to `target`, and
/// then the initial modes inside `target`.
std::vector<ModeNode*> modes_entered(const ModeNode& outer, ModeNode& target);

}  // namespace assay::req
