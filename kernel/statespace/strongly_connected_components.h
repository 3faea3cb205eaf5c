#pragma once

#include <algorithm>
#include <functional>

#include "kernel/statespace/sparse_graph.h"

/// Decomposes a graph into its strongly connected components (SCCs), by Tarjan's algorithm (1972).
namespace assay::statespace {

/// Calls `visit` with the nodes of each SCC, as a `std::span<const NodeId>`. The order is reverse
/// topological: an SCC comes after all SCCs that it can reach, so the first one is a bottom SCC.
///
/// `graph[node]` lists the edges of each node below `graph.size()`, and `target_of` maps an edge to its
/// target. The search does not recurse, so a path may be as long as `memory` allows.
template <class Graph, class Visit, class TargetOf = std::identity>
void for_each_scc(const Graph& graph, const Visit& visit, const TargetOf& target_of = {},
                  std::pmr::memory_resource& memory = *std::pmr::new_delete_resource()) {
  constexpr NodeId unvisited = 0;
  constexpr NodeId finished = no_node;
  struct DfsFrame {
    NodeId node;
    NodeId height;  // The size of `scc_stack` just after the node was pushed.
    std::uint32_t edge;
  };
  // For each node, the least height in `scc_stack` that it is known to reach.
  std::pmr::vector<NodeId> lowlink(graph.size(), unvisited, &memory);
  std::pmr::vector<NodeId> scc_stack(&memory);
  std::pmr::vector<DfsFrame> dfs_stack(&memory);

  const auto enter = [&](NodeId node) {
    scc_stack.push_back(node);
    lowlink[node] = static_cast<NodeId>(scc_stack.size());
    dfs_stack.push_back({node, lowlink[node], 0});
  };
  const auto pop_component = [&](std::size_t first) {
    const std::span<const NodeId> members = std::span(scc_stack).subspan(first);
    visit(members);
    for (const NodeId member : members) lowlink[member] = finished;
    scc_stack.resize(first);
  };

  for (NodeId root = 0; root < graph.size(); ++root) {
    if (lowlink[root] == unvisited) enter(root);
    while (!dfs_stack.empty()) {
      DfsFrame& frame = dfs_stack.back();
      const auto& edges = graph[frame.node];
      if (frame.edge == edges.size()) {
        if (lowlink[frame.node] == frame.height) pop_component(frame.height - 1);
        dfs_stack.pop_back();
      } else if (const auto target = static_cast<NodeId>(std::invoke(target_of, edges[frame.edge]));
                 lowlink[target] == unvisited) {
        enter(target);  // The edge is looked at again when the search returns from its target.
      } else {
        lowlink[frame.node] = std::min(lowlink[frame.node], lowlink[target]);
        ++frame.edge;
      }
    }
  }
}

}  // namespace assay::statespace
