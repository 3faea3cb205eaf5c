#pragma once

#include "kernel/statespace/ltl/backward_propagation.h"

/// Splits a distributed graph into parts that no cycle leaves. The nodes are partitioned by a hash into
/// *shards*, and each worker holds only its own. A node's *rank* is its place in an order that is nearly
/// breadth first.
namespace assay::statespace {

/// Whether nodes are ranked in breadth-first order, or in its reverse.
enum class NodeOrder : bool { FromStart, FromEnd };

/// Gives the nodes colours such that each cycle has only one colour. Edges between different colours can then
/// be ignored in the search for cycles. All workers of the group must make this call.
///
/// A node's colour stands for the first node, in `order`, that it can reach, as in Orzan's colouring
/// algorithm. Breadth-first order tends to follow the order of the strongly connected components, or else its
/// reverse. So one of the two orders gives most components a colour of their own.
void colour_by_first_reachable(BackwardPropagation& subgraph, NodeOrder order);

}  // namespace assay::statespace
