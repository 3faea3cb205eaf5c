#pragma once

#include "kernel/logic/tableau.h"
#include "kernel/statespace/state_storage.h"

/// Finds accepting cycles in a graph with generalised Büchi acceptance on its edges. Each edge has the set of
/// eventualities that it postpones. A cycle is accepting if no eventuality is postponed on all of its edges.
namespace assay::statespace {

struct BuchiEdge {
  NodeId target;
  logic::AcceptanceSet postponed;

  auto operator<=>(const BuchiEdge&) const = default;
};

/// A graph in compressed sparse row form. Nodes are numbered in the order in which they are added.
class BuchiGraph {
 public:
  explicit BuchiGraph(BoundedMemoryResource& memory) : ends_(&memory), edges_(&memory) {}

  NodeId size() const { return static_cast<NodeId>(ends_.size()); }
  std::span<const BuchiEdge> operator[](NodeId node) const {
    return {edges_.data() + (node == 0 ? 0 : ends_[node - 1]), edges_.data() + ends_[node]};
  }
  void add_node(std::span<const BuchiEdge> edges) {
    edges_.insert(edges_.end(), edges.begin(), edges.end());
    ends_.push_back(edges_.size());
  }

 private:
  std::pmr::vector<std::size_t> ends_;
  std::pmr::vector<BuchiEdge> edges_;
};

/// For each node, the id of its strongly connected component (SCC) if that has an accepting cycle, and
/// `no_node` otherwise.
using ComponentMap = std::pmr::vector<NodeId>;
ComponentMap accepting_components(const BuchiGraph& graph, BoundedMemoryResource& memory);

/// Returns an accepting cycle from `start` back to `start`, which must be in an accepting SCC.
std::vector<BuchiEdge> accepting_cycle(const BuchiGraph& graph, const ComponentMap& components, NodeId start,
                                       BoundedMemoryResource& memory);

}  // namespace assay::statespace
