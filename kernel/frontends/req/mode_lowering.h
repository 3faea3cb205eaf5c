#pragma once

#include "kernel/frontends/req/scope.h"

/// Lowers the modes of one instance. A tick checks the guards, runs the tasks that are due, integrates the
/// flows, and then fires at most one transition.
namespace assay::req {

/// The code of one instance, without that of its inner instances.
struct InstanceBehaviour {
  ir::Block start;  ///< Enters the initial modes.
  ir::Block tick;
};

/// Errors are collected in the workspace.
InstanceBehaviour lower_behaviour(InstanceScope& scope);

}  // namespace assay::req
