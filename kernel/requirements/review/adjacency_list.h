#pragma once

#include <cstdint>
#include <utility>
#include <vector>

/// The small graphs of modes and of data that lint examines.
namespace assay::review {

/// The successors of each node.
using AdjacencyList = std::vector<std::vector<std::size_t>>;
using EdgeList = std::vector<std::pair<std::size_t, std::size_t>>;

AdjacencyList reversed(const AdjacencyList& graph);

/// Marks the nodes that are reachable from `start`, including itself. Paths may not enter `barrier`.
std::vector<bool> reached_from(const AdjacencyList& graph, std::size_t start, std::size_t barrier = SIZE_MAX);

/// Returns the strongly connected components that have more than one node, in topological order. Each is
/// sorted.
std::vector<std::vector<std::size_t>> nontrivial_sccs(const AdjacencyList& graph);

/// The same for a graph that is given by its edges. The time does not depend on how large the nodes' numbers
/// are.
std::vector<std::vector<std::size_t>> nontrivial_sccs(const EdgeList& edges);

}  // namespace assay::review
