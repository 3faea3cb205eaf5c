#pragma once

#include "kernel/ir/model.h"

/// Translates guarded commands to a script, for the verification engines, which ignore probabilities.
namespace assay::ir {

/// Replaces the model's moves by a script with the same successor states. The script's draws do not have the
/// probabilities of the moves. A deadlock becomes a self-loop, and an error in a move becomes a fault.
/// Variables and expressions keep their ids.
void lower_moves_to_script(Model& model);

}  // namespace assay::ir
