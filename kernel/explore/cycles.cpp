#include "kernel/explore/cycles.h"

#include <algorithm>
#include <functional>

#include "kernel/base/errors.h"

namespace assay::explore {
namespace {

/// Tarjan's SCC algorithm, with an explicit stack in place of recursion.
class ComponentFinder {
 public:
  ComponentFinder(const Graph& graph, Meter& meter)
      : graph_(graph),
        lowest_(graph.size(), &meter),
        components_(graph.size(), no_node, &meter),
        open_(&meter),
        path_(&meter) {}

  Components find() && {
    for (NodeId root = 0; root < graph_.size(); ++root) {
      if (lowest_[root] == unseen) enter(root);
      while (!path_.empty()) go_on();
    }
    return std::move(components_);
  }

 private:
  static constexpr NodeId unseen = 0;
  static constexpr NodeId closed = no_node;

  struct Visit {
    NodeId node;
    NodeId height;  // The size of `scc_stack_` just after the node was pushed.
    std::uint32_t edge = 0;
  };

  void enter(NodeId node) {
    open_.push_back(node);
    lowest_[node] = static_cast<NodeId>(open_.size());
    path_.push_back({node, lowest_[node]});
  }

  void go_on() {
    Visit& visit = path_.back();
    if (visit.edge == graph_[visit.node].size()) {
      if (lowest_[visit.node] == visit.height) close(visit.height - 1);
      path_.pop_back();
    } else if (const NodeId target = graph_[visit.node][visit.edge].target; lowest_[target] == unseen) {
      enter(target);
    } else {
      lowest_[visit.node] = std::min(lowest_[visit.node], lowest_[target]);
      ++visit.edge;
    }
  }

  /// Pops an SCC and tests whether it is accepting. An edge from a member leads either to another member or
  /// to a finished node, so the edges to unfinished nodes are exactly those inside the SCC.
  void close(std::size_t first) {
    const std::span<const NodeId> members = std::span(open_).subspan(first);
    std::optional<logic::Promises> always_put_off;
    for (const NodeId member : members) {
      for (const auto& [target, put_off] : graph_[member]) {
        if (lowest_[target] != closed) always_put_off = always_put_off.value_or(put_off) & put_off;
      }
    }
    for (const NodeId member : members) {
      lowest_[member] = closed;
      if (always_put_off == 0U) components_[member] = members.front();
    }
    open_.resize(first);
  }

  const Graph& graph_;
  std::pmr::vector<NodeId> lowest_;  // The least stack height that each node is known to reach.
  Components components_;
  std::pmr::vector<NodeId> open_;
  std::pmr::vector<Visit> path_;
};

/// Returns a shortest path inside the SCC of `start` whose last edge satisfies `is_wanted`.
std::vector<Edge> path_from(NodeId start, const std::function<bool(const Edge&)>& is_wanted,
                            const Graph& graph, const Components& components, Meter& meter) {
  struct Arrival {
    Edge edge;
    NodeId from;  // The index of the previous entry on the path.
  };
  std::pmr::vector<Arrival> arrivals({{{start}, 0}}, &meter);
  std::pmr::vector<bool> is_reached(graph.size(), false, &meter);
  for (NodeId i = 0; i < arrivals.size(); ++i) {
    for (const Edge& edge : graph[arrivals[i].edge.target]) {
      if (components[edge.target] != components[start]) continue;
      if (is_wanted(edge)) {
        std::vector<Edge> path{edge};
        for (NodeId back = i; back != 0; back = arrivals[back].from) path.push_back(arrivals[back].edge);
        return {path.rbegin(), path.rend()};
      }
      if (!is_reached[edge.target]) arrivals.push_back({edge, i});
      is_reached[edge.target] = true;
    }
  }
  unreachable();
}

}  // namespace

Components fair_components(const Graph& graph, Meter& meter) { return ComponentFinder(graph, meter).find(); }

std::vector<Edge> fair_cycle(const Graph& graph, const Components& components, NodeId start, Meter& meter) {
  std::vector<Edge> cycle;
  logic::Promises owed = ~logic::Promises{0};
  for (NodeId here = start; owed != 0 || here != start; here = cycle.back().target) {
    const auto helps = [&](const Edge& edge) {
      return owed != 0 ? (owed & ~edge.put_off) != 0 : edge.target == start;
    };
    for (const Edge& edge : path_from(here, helps, graph, components, meter)) {
      cycle.push_back(edge);
      owed &= edge.put_off;
    }
  }
  return cycle;
}

}  // namespace assay::explore
