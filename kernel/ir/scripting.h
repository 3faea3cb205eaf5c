#pragma once

#include "kernel/ir/model.h"

namespace assay::ir {

/// Replaces the model's moves by a script with the same successors, for engines that ask only what is
/// possible. Its draws do not have the moves' probabilities. A deadlock repeats, and what is an error in a
/// move is a fault. Variables and expressions keep their ids.
void script_moves(Model& model);

}  // namespace assay::ir
