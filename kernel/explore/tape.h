#pragma once

#include "kernel/ir/model.h"

namespace assay::explore {

/// Stands in for chance. Draw i of a step yields `choices[i]` and notes how many values it had to choose
/// from. Counting through the tape like an odometer then makes every step that is possible, once.
struct Tape {
  ir::VarId length;
  ir::Array arities, choices;
};

/// Rewrites the draws of all procedures, none of which may be of a real. The tape's variables come last.
Tape put_draws_on_tape(ir::Model& model, std::uint32_t most_draws);

}  // namespace assay::explore
