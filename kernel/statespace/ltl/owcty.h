#pragma once

#include "kernel/statespace/ltl/reverse_graph.h"

/// Finds an accepting cycle in a graph that is spread over a group of workers, by the algorithm One Way Catch
/// Them Young (OWCTY) of Fisler et al., as Černá and Pelánek distributed it. The nodes are partitioned by a
/// hash into *shards*, and each worker (*member*) holds only its own.
///
/// An *eventuality* is an unbounded Until of the formula. An edge *fulfils* it unless it *postpones* it, by
/// leaving its goal to a later step. A cycle is accepting if it fulfils every eventuality (see
/// accepting_cycles.h). A pass of OWCTY removes the nodes that cannot reach a fulfilling edge for each
/// eventuality, and then those without a successor. Passes repeat until nothing changes. The remaining nodes
/// can reach an accepting cycle. Each phase only sends messages along edges, in any order.
///
/// One pass is enough for a weak automaton, such as that of `G (a => F b)`. Under fairness, a pass may remove
/// only the last of a long chain of components. So when a pass removes little, the nodes are coloured
/// (component_colouring.h), which cuts most edges between components.
namespace assay::statespace {

/// All workers of the group must make this call.
std::optional<AcceptingCycle> find_cycle_by_owcty(ShardedProduct& product, const ReverseGraph& graph);

}  // namespace assay::statespace
