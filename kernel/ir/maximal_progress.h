#pragma once

#include "kernel/ir/model.h"

/// Maximal progress in a Markov automaton: while an immediate move is enabled, no time passes and no move
/// with a rate can fire. No engine implements this rule. A pass writes it into the moves: either the one
/// here, or the one that applies a scheduler.
namespace assay::ir {

/// Blocks the moves that have a rate wherever an immediate move is enabled, and makes those states urgent.
/// The result is a CTMC with the same successor states, in which the enabled immediate moves are equally
/// likely. It does nothing to other models.
void apply_maximal_progress(ExprPool& pool, GuardedCommands& commands);

/// Takes these two fields of GuardedCommands. Throws InputError if maximal progress has yet to be applied.
void require_maximal_progress_applied(Time time, std::size_t nondeterministic_choices);

}  // namespace assay::ir
