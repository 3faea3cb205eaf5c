#pragma once

#include "kernel/explore/store.h"
#include "kernel/logic/tableau.h"

/// Finds accepting cycles in a graph with generalised Büchi acceptance on its edges. Each edge has the set of
/// eventualities that it postpones. A cycle is accepting if no eventuality is postponed on all of its edges.
namespace assay::explore {

struct Edge {
  NodeId target;
  logic::Promises put_off;

  auto operator<=>(const Edge&) const = default;
};

/// A graph in compressed sparse row form. Nodes are numbered in the order in which they are added.
class Graph {
 public:
  explicit Graph(Meter& meter) : ends_(&meter), edges_(&meter) {}

  NodeId size() const { return static_cast<NodeId>(ends_.size()); }
  std::span<const Edge> operator[](NodeId node) const {
    return {edges_.data() + (node == 0 ? 0 : ends_[node - 1]), edges_.data() + ends_[node]};
  }
  void add_node(std::span<const Edge> edges) {
    edges_.insert(edges_.end(), edges.begin(), edges.end());
    ends_.push_back(edges_.size());
  }

 private:
  std::pmr::vector<std::size_t> ends_;
  std::pmr::vector<Edge> edges_;
};

/// For each node, the id of its strongly connected component (SCC) if that has an accepting cycle, and
/// `no_node` otherwise.
using Components = std::pmr::vector<NodeId>;
Components fair_components(const Graph& graph, Meter& meter);

/// Returns an accepting cycle from `start` back to `start`, which must be in an accepting SCC.
std::vector<Edge> fair_cycle(const Graph& graph, const Components& components, NodeId start, Meter& meter);

}  // namespace assay::explore
