#pragma once

#include "kernel/ir/model.h"

namespace assay::ir {

/// Returns true only if all parts of the choice are commands, and exactly one of them is enabled in every
/// state. It tries all values of the variables in their guards, so it gives up unless these are few.
bool do_guards_partition_states(const Model& model, const GuardedCommands& commands, const Choice& choice);

}  // namespace assay::ir
