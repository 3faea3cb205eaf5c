#pragma once

#include "kernel/explore/store.h"
#include "kernel/logic/tableau.h"

/// A cycle is fair if it does not put off any promise on all of its edges.
namespace assay::explore {

struct Edge {
  NodeId target;
  logic::Promises put_off;

  auto operator<=>(const Edge&) const = default;
};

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

/// By node: a number for its strongly connected component if a fair cycle runs through that, else `no_node`.
using Components = std::pmr::vector<NodeId>;
Components fair_components(const Graph& graph, Meter& meter);

/// From a node of such a component back to it.
std::vector<Edge> fair_cycle(const Graph& graph, const Components& components, NodeId start, Meter& meter);

}  // namespace assay::explore
