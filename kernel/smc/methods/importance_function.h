#pragma once

#include "kernel/logic/formula.h"
#include "kernel/smc/methods/query_context.h"

/// Derives importance functions for splitting from the query. An importance function maps a state to a number
/// that is higher when the state is closer to the rare event.
namespace assay::methods {

/// Approximates the rare event by conditions on single states, in the form `invariant U<=time_bound goal`.
struct RareTarget {
  ir::ExprId goal;
  ir::ExprId invariant;  ///< If neither this nor the goal holds, the event is impossible.
  /// The time in which a run must reach the goal, or for which it must survive.
  double time_bound = ir::infinity;
};

/// Adds the expressions to `model`, which must be the context's model or an extension of it.
RareTarget rare_target(const QueryContext& context, bool is_complement, ir::Model& model);

/// Returns a real expression over the program's state, or nullopt if this kind does not apply to the target.
std::optional<ir::ExprId> make_importance_function(ImportanceKind kind, const QueryContext& context,
                                                   const RareTarget& target, ir::Program& program);

}  // namespace assay::methods
