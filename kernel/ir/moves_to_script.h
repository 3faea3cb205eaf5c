#pragma once

#include "kernel/ir/model.h"

/// Translates guarded commands to a script, for the verification engines, which ignore probabilities.
namespace assay::ir {

/// Replaces guarded commands by a script with the same initial states and successor states, and leaves a
/// script as it is. The script's draws do not have the probabilities of the moves. A deadlock becomes a
/// self-loop, and an error in a move becomes a fault. Variables and expressions keep their ids. Throws
/// InputError if an update has random variables.
void lower_moves_to_script(Model& model);

}  // namespace assay::ir
