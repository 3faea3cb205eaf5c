#include "kernel/statespace/accepting_cycles.h"

#include <algorithm>
#include <functional>

#include "kernel/support/errors.h"

namespace assay::statespace {
namespace {

/// Tarjan's SCC algorithm, with an explicit stack in place of recursion.
class TarjanSccFinder {
 public:
  TarjanSccFinder(const BuchiGraph& graph, BoundedMemoryResource& memory)
      : graph_(graph),
        lowlink_(graph.size(), &memory),
        components_(graph.size(), no_node, &memory),
        scc_stack_(&memory),
        dfs_stack_(&memory) {}

  ComponentMap find() && {
    for (NodeId root = 0; root < graph_.size(); ++root) {
      if (lowlink_[root] == unvisited) enter(root);
      while (!dfs_stack_.empty()) advance();
    }
    return std::move(components_);
  }

 private:
  static constexpr NodeId unvisited = 0;
  static constexpr NodeId finished = no_node;

  struct DfsFrame {
    NodeId node;
    NodeId height;  // The size of `scc_stack_` just after the node was pushed.
    std::uint32_t edge = 0;
  };

  void enter(NodeId node) {
    scc_stack_.push_back(node);
    lowlink_[node] = static_cast<NodeId>(scc_stack_.size());
    dfs_stack_.push_back({node, lowlink_[node]});
  }

  void advance() {
    DfsFrame& frame = dfs_stack_.back();
    if (frame.edge == graph_[frame.node].size()) {
      if (lowlink_[frame.node] == frame.height) pop_component(frame.height - 1);
      dfs_stack_.pop_back();
    } else if (const NodeId target = graph_[frame.node][frame.edge].target; lowlink_[target] == unvisited) {
      enter(target);
    } else {
      lowlink_[frame.node] = std::min(lowlink_[frame.node], lowlink_[target]);
      ++frame.edge;
    }
  }

  /// Pops an SCC and tests whether it is accepting. An edge from a member leads either to another member or
  /// to a finished node, so the edges to unfinished nodes are exactly those inside the SCC.
  void pop_component(std::size_t first) {
    const std::span<const NodeId> members = std::span(scc_stack_).subspan(first);
    std::optional<logic::AcceptanceSet> always_postponed;
    for (const NodeId member : members) {
      for (const auto& [target, postponed] : graph_[member]) {
        if (lowlink_[target] != finished) always_postponed = always_postponed.value_or(postponed) & postponed;
      }
    }
    for (const NodeId member : members) {
      lowlink_[member] = finished;
      if (always_postponed == 0U) components_[member] = members.front();
    }
    scc_stack_.resize(first);
  }

  const BuchiGraph& graph_;
  std::pmr::vector<NodeId> lowlink_;  // The least stack height that each node is known to reach.
  ComponentMap components_;
  std::pmr::vector<NodeId> scc_stack_;
  std::pmr::vector<DfsFrame> dfs_stack_;
};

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
  return TarjanSccFinder(graph, memory).find();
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
