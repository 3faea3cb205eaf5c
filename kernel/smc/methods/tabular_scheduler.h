#pragma once

#include "kernel/ir/model.h"

/// Replays a scheduler that is given as a table of states (see kernel/numeric/scheduler_table.h).
namespace assay::methods {

/// Turns a model of guarded commands into a Markov chain, in which each choice is uniformly random.
void leave_choices_to_chance(ir::Model& model);

/// Turns such a model into the chain that the table induces. A state that it does not list leaves its choice
/// to chance. Throws InputError if the table does not fit the model.
void apply_scheduler_table(ir::Model& model, const Span& file);

}  // namespace assay::methods
