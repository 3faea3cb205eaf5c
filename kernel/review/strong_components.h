#pragma once

#include <cstdint>
#include <vector>

namespace assay::review {

/// The successors of each node.
using Graph = std::vector<std::vector<std::size_t>>;

Graph reversed(const Graph& graph);

/// Those that a path from the start leads to, the start included. No path enters the barrier.
std::vector<bool> reached_from(const Graph& graph, std::size_t start, std::size_t barrier = SIZE_MAX);

/// The largest groups of nodes that all lead to each other, if they have more than one.
std::vector<std::vector<std::size_t>> strong_components(const Graph& graph);

}  // namespace assay::review
