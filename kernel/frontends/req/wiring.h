#pragma once

#include "kernel/frontends/req/scope.h"

/// Checks the `connect` declarations between ports, and lowers them to code that copies messages. A port has
/// variables for its value, and a flag `present` that says whether a message is on it in this tick. A message
/// that is sent in one tick arrives in the next. See "Components" in docs/reference/requirements.md.
namespace assay::req {

/// The code for the connections of all instances.
struct Wiring {
  ir::Block deliver;  ///< At the start of a tick, copies inputs and the previous tick's messages to in ports.
  ir::Block forward;  ///< At the end of a tick, copies inner instances' out ports to the enclosing out ports.
};

/// Errors are collected in the workspace.
Wiring lower_wiring(InstanceScope& top);

}  // namespace assay::req
