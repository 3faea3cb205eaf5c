#pragma once

#include "kernel/frontends/req/statements.h"

/// Lowers the transitions between modes (the states of a hierarchical state machine). Outer modes choose
/// first, then the priority decides, and among equal priorities one transition is drawn by weight. The chosen
/// transition runs its action, and then tests the guards of the modes that it would enter. If one is false,
/// the action is *rolled back* and another transition is tried. See "A tick" in
/// docs/reference/requirements.md.
namespace assay::req {

/// Returns code that fires at most one transition of the instance's active modes. Errors are collected in the
/// workspace.
ir::Block lower_transitions(InstanceScope& scope, StatementLowering& statements);

/// Returns the modes that a transition enters, outermost first: those below `outer` down to `target`, and
/// then the initial modes inside `target`.
std::vector<ModeNode*> modes_entered(const ModeNode& outer, ModeNode& target);

}  // namespace assay::req
