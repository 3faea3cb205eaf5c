#include "kernel/requirements/review/adjacency_list.h"

#include <algorithm>

#include "kernel/statespace/strongly_connected_components.h"

namespace assay::review {

AdjacencyList reversed(const AdjacencyList& graph) {
  AdjacencyList result(graph.size());
  for (std::size_t node = 0; node < graph.size(); ++node) {
    for (const std::size_t next : graph[node]) result[next].push_back(node);
  }
  return result;
}

std::vector<bool> reached_from(const AdjacencyList& graph, std::size_t start, std::size_t barrier) {
  std::vector<bool> is_reached(graph.size());
  for (std::vector pending{start}; !pending.empty();) {
    const std::size_t node = pending.back();
    pending.pop_back();
    if (node == barrier || is_reached[node]) continue;
    is_reached[node] = true;
    pending.insert(pending.end(), graph[node].begin(), graph[node].end());
  }
  return is_reached;
}

std::vector<std::vector<std::size_t>> nontrivial_sccs(const AdjacencyList& graph) {
  std::vector<std::vector<std::size_t>> components;
  statespace::for_each_scc(graph, [&](std::span<const statespace::NodeId> members) {
    if (members.size() > 1) std::ranges::sort(components.emplace_back(members.begin(), members.end()));
  });
  std::ranges::reverse(components);
  return components;
}

}  // namespace assay::review
