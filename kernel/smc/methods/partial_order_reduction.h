#pragma once

#include "kernel/smc/methods/visibility.h"

/// Partial-order reduction for sampling, with ample sets of one move (Baier, Groesser and Ciesinski, 2004;
/// Bogdoll, Ferrer Fioriti, Hartmanns and Hermanns, 2011). An enabled move is *safe* in a state if
///
/// 1. it commutes with every move that can be taken before it, and none of those can disable it,
/// 2. the query does not see it (see visibility.h), and
/// 3. it may change the state, so that a reduced state is absorbing only if the original is.
///
/// Whatever a scheduler does from that state, another can do after the safe move, by pretending that the move
/// is still to come. So the optimum of the state is the expected optimum after the safe move, which may
/// therefore branch at random. A run that takes safe moves keeps the optimum as a martingale until it is
/// decided or meets another choice.
///
/// That argument needs no cycle condition, because it gives a value only to decided runs. A run that ignores
/// a move for ever, on a cycle of safe ones, is never decided.
namespace assay::methods {

/// Leaves only the safe moves enabled in the states that have some. Returns the condition that a state does,
/// which is the constant false if the model is unchanged. No scheduler may have been applied yet.
ir::ExprId prefer_safe_moves(ir::Model& model, const Visibility& visibility);

}  // namespace assay::methods
