#pragma once

#include "kernel/front/requirements/scope.h"

/// Lowers the modes of one instance. A tick checks the guards, runs the tasks that are due, integrates the
/// flows, and then fires at most one transition.
namespace assay::requirements {

/// The code of one instance, without that of its inner instances.
struct Behaviour {
  ir::Block start;  ///< Enters the initial modes.
  ir::Block tick;
};

/// Errors are collected in the workspace.
Behaviour lower_behaviour(Scope& scope);

}  // namespace assay::requirements
