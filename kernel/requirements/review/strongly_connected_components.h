#pragma once

#include <cstdint>
#include <vector>

/// Reachability and strongly connected components in small graphs.
namespace assay::review {

/// The successors of each node.
using AdjacencyList = std::vector<std::vector<std::size_t>>;

AdjacencyList reversed(const AdjacencyList& graph);

/// Marks the nodes that are reachable from `start`, including itself. Paths may not enter `barrier`.
std::vector<bool> reached_from(const AdjacencyList& graph, std::size_t start, std::size_t barrier = SIZE_MAX);

/// Returns the components that have more than one node. Each is sorted.
std::vector<std::vector<std::size_t>> strongly_connected_components(const AdjacencyList& graph);

}  // namespace assay::review
