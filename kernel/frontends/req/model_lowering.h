#pragma once

#include "kernel/frontends/req/scope.h"

/// Lowers a whole .req model to an `ir::Script`. A step updates the history, draws the inputs, delivers the
/// messages, runs one tick of each instance, and forwards the messages of inner instances.
/// ast.h lists the terms of the language.
namespace assay::req {

/// Adds the variables and the script to the workspace's model. Throws InputError.
void lower_model(InstanceScope& top);

}  // namespace assay::req
