#pragma once

#include "kernel/statespace/ltl/reverse_graph.h"

/// One Way Catch Them Young (OWCTY), by Fisler et al., as Černá and Pelánek distributed it. It removes the
/// nodes that cannot reach an edge for each eventuality, and then those without a successor, until nothing
/// changes. What remains are the nodes that can reach an accepting cycle. Each phase only sends messages
/// along edges, in any order.
///
/// One pass is enough for a weak automaton, such as that of `G (a => F b)`. Under fairness, a pass may remove
/// only the last of a long chain of components. So when a pass removes little, the nodes are coloured, which
/// cuts most edges between components.
namespace assay::statespace {

/// Collective.
std::optional<AcceptingCycle> find_cycle_by_owcty(ShardedProduct& product, const ReverseGraph& graph);

}  // namespace assay::statespace
