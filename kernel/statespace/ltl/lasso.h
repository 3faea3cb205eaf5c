#pragma once

#include "kernel/statespace/ltl/reverse_graph.h"

/// Finds a lasso (a path that ends in an accepting cycle) in the product of a model and a property automaton.
/// The nodes are partitioned by a hash into *shards*, and each worker (*member*) holds only its own. An
/// *eventuality* is a goal that the formula requires at some step, such as p in `F p`. An edge *postpones* it
/// if it leaves that goal to a later step. A cycle is *accepting* if no eventuality is postponed on all of
/// its edges.
namespace assay::statespace {

/// All workers of the group must make this call. It returns a run that ends in an accepting cycle of the
/// graph, after a shortest path to that cycle.
///
/// A product of one shard is checked by its strongly connected components, which also gives the cycle that is
/// nearest to the start. That needs a depth-first search, which cannot be distributed. So a larger product is
/// checked by the OWCTY algorithm (owcty.h).
std::optional<logic::Witness> find_lasso(ShardedProduct& product, const ReverseGraph& graph);

}  // namespace assay::statespace
