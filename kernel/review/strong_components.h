#pragma once

#include <cstdint>
#include <vector>

/// Reachability and strongly connected components in small graphs.
namespace assay::review {

/// The successors of each node.
using Graph = std::vector<std::vector<std::size_t>>;

Graph reversed(const Graph& graph);

/// Marks the nodes that are reachable from `start`, including itself. Paths may not enter `barrier`.
std::vector<bool> reached_from(const Graph& graph, std::size_t start, std::size_t barrier = SIZE_MAX);

/// Returns the components that have more than one node. Each is sorted.
std::vector<std::vector<std::size_t>> strong_components(const Graph& graph);

}  // namespace assay::review
