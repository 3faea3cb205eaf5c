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

std::vector<std::vector<std::size_t>> nontrivial_sccs(const EdgeList& edges) {
  std::vector<std::size_t> nodes;
  for (const auto& [from, to] : edges) nodes.insert(nodes.end(), {from, to});
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
  const auto rank_of = [&](std::size_t node) {
    return static_cast<std::size_t>(std::ranges::lower_bound(nodes, node) - nodes.begin());
  };
  AdjacencyList graph(nodes.size());
  for (const auto& [from, to] : edges) graph[rank_of(from)].push_back(rank_of(to));
  std::vector<std::vector<std::size_t>> components = nontrivial_sccs(graph);
  for (std::vector<std::size_t>& component : components) {
    for (std::size_t& member : component) member = nodes[member];
  }
  return components;
}

}  // namespace assay::review
