#pragma once

#include "kernel/statespace/ltl/reverse_graph.h"

/// Finds lasso-shaped witnesses among the stored product nodes.
namespace assay::statespace {

/// Collective. Returns a run that ends in an accepting cycle of the graph, after a shortest path to that
/// cycle.
///
/// A product of one shard is checked by its strongly connected components, which also gives the cycle that is
/// nearest to the start. That needs a depth-first search, which cannot be distributed. So a larger product is
/// checked by OWCTY.
std::optional<logic::Witness> find_lasso(ShardedProduct& product, const ReverseGraph& graph);

}  // namespace assay::statespace
