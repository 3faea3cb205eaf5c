#pragma once

#include "kernel/logic/tableau.h"
#include "kernel/statespace/bounded_memory_resource.h"
#include "kernel/statespace/sparse_graph.h"

/// Finds accepting cycles in a graph with generalised Büchi acceptance on its edges. An *eventuality* is an
/// unbounded Until of the formula, such as `F p`. An edge *postpones* it if it leaves the goal `p` to a later
/// step. Each edge has the set of eventualities that it postpones. A cycle is accepting if no eventuality is
/// postponed on all of its edges.
namespace assay::statespace {

struct BuchiEdge {
  NodeId target;
  logic::AcceptanceSet postponed;

  auto operator<=>(const BuchiEdge&) const = default;
};

using BuchiGraph = SparseGraph<BuchiEdge>;

/// For each node, the id of its strongly connected component (SCC) if that has an accepting cycle, and
/// `no_node` otherwise.
using ComponentMap = std::pmr::vector<NodeId>;
ComponentMap accepting_components(const BuchiGraph& graph, BoundedMemoryResource& memory);

/// Returns an accepting cycle from `start` back to `start`, which must be in an accepting SCC.
std::vector<BuchiEdge> accepting_cycle(const BuchiGraph& graph, const ComponentMap& components, NodeId start,
                                       BoundedMemoryResource& memory);

}  // namespace assay::statespace
