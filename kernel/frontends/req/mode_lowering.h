#pragma once

#include "kernel/frontends/req/scope.h"

/// Lowers the modes (the states of the hierarchical state machine) of one instance of a component. A tick
/// checks the guards of the active modes, runs their periodic tasks that are due, integrates their
/// differential equations, and then fires at most one transition. See "A tick" in
/// docs/reference/requirements.md.
namespace assay::req {

/// The code of one instance, without that of its inner instances.
struct InstanceBehaviour {
  ir::Block start;  ///< Enters the initial modes.
  ir::Block tick;
};

/// Errors are collected in the workspace.
InstanceBehaviour lower_behaviour(InstanceScope& scope);

}  // namespace assay::req
