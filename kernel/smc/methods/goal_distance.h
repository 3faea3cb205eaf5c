#pragma once

#include "kernel/smc/methods/importance_function.h"

namespace assay::methods {

/// Builds an importance function for splitting: a table of the log probability of the most likely path to the
/// goal. The paths are found by Dijkstra's algorithm in an abstraction of the model. The abstraction tracks
/// as many variables that influence the goal as fit in the table, and knows only the ranges of the others.
/// Returns nullopt if the abstraction is too costly, has no path to the goal, or gives all states the same
/// distance.
std::optional<ir::ExprId> distance_importance(ir::Model& model, const ir::GuardedCommands& commands,
                                              const RareTarget& target);

}  // namespace assay::methods
