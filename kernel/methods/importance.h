#pragma once

#include "kernel/logic/formula.h"
#include "kernel/methods/setup.h"

/// Derives importance functions for splitting from the query. An importance function maps a state to a number
/// that is higher when the state is closer to the rare event.
namespace assay::methods {

/// Approximates the rare event by conditions on single states, in the form `invariant U<=time_bound goal`.
struct Aim {
  ir::ExprId goal;
  ir::ExprId stay;                 ///< If neither this nor the goal holds, the event is impossible.
  /// The time in which a run must reach the goal, or for which it must survive.
  double duration = ir::infinity;
};

/// Adds the expressions to `model`, which must be the context's model or an extension of it.
Aim aim_of(const Brief& brief, bool is_complement, ir::Model& model);

/// Returns a real expression over the program's state, or nullopt if this kind does not apply to the target.
std::optional<ir::ExprId> importance_of(Importance kind, const Brief& brief, const Aim& aim,
                                        ir::Program& program);

}  // namespace assay::methods
