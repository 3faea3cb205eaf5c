#include "kernel/statespace/ltl/accepting_cycles.h"

#include <algorithm>
#include <functional>
#include <optional>

#include "kernel/statespace/strongly_connected_components.h"
#include "kernel/support/errors.h"

namespace assay::statespace {
namespace {

/// Returns a shortest path inside the SCC of `start` whose last edge satisfies `is_wanted`.
std::vector<BuchiEdge> shortest_path_to_edge(NodeId start,
                                             const std::function<bool(const BuchiEdge&)>& is_wanted,
                                             const BuchiGraph& graph, const ComponentMap& components,
                                             BoundedMemoryResource& memory) {
  struct BfsEntry {
    BuchiEdge edge;
    NodeId from;  // The index of the previous entry on the path.
  };
  std::pmr::vector<BfsEntry> queue({{{start}, 0}}, &memory);
  std::pmr::vector<bool> is_reached(graph.size(), false, &memory);
  for (NodeId i = 0; i < queue.size(); ++i) {
    for (const BuchiEdge& edge : graph[queue[i].edge.target]) {
      if (components[edge.target] != components[start]) continue;
      if (is_wanted(edge)) {
        std::vector<BuchiEdge> path{edge};
        for (NodeId back = i; back != 0; back = queue[back].from) path.push_back(queue[back].edge);
        return {path.rbegin(), path.rend()};
      }
      if (!is_reached[edge.target]) queue.push_back({edge, i});
      is_reached[edge.target] = true;
    }
  }
  unreachable();
}

}  // namespace

ComponentMap accepting_components(const BuchiGraph& graph, BoundedMemoryResource& memory) {
  ComponentMap components(graph.size(), no_node, &memory);
  const auto classify = [&](std::span<const NodeId> members) {
    for (const NodeId member : members) components[member] = members.front();
    std::optional<logic::AcceptanceSet> always_postponed;  // It stays empty if the SCC has no cycle.
    for (const NodeId member : members) {
      for (const auto& [target, postponed] : graph[member]) {
        if (components[target] == members.front())
          always_postponed = always_postponed.value_or(postponed) & postponed;
      }
    }
    if (always_postponed == 0U) return;
    for (const NodeId member : members) components[member] = no_node;
  };
  for_each_scc(graph, classify, &BuchiEdge::target, memory);
  return components;
}

std::vector<BuchiEdge> accepting_cycle(const BuchiGraph& graph, const ComponentMap& components, NodeId start,
                                       BoundedMemoryResource& memory) {
  std::vector<BuchiEdge> cycle;
  logic::AcceptanceSet pending = ~logic::AcceptanceSet{0};
  for (NodeId current = start; pending != 0 || current != start; current = cycle.back().target) {
    const auto makes_progress = [&](const BuchiEdge& edge) {
      return pending != 0 ? (pending & ~edge.postponed) != 0 : edge.target == start;
    };
    for (const BuchiEdge& edge : shortest_path_to_edge(current, makes_progress, graph, components, memory)) {
      cycle.push_back(edge);
      pending &= edge.postponed;
    }
  }
  return cycle;
}

}  // namespace assay::statespace
