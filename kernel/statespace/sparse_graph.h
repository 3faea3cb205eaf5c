#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

/// A directed graph in compressed sparse row (CSR) form.
namespace assay::statespace {

using NodeId = std::uint32_t;
inline constexpr NodeId no_node = UINT32_MAX;

/// Nodes are numbered in the order in which they are added. An edge is the id of its target, or a struct that
/// holds that id and a label.
template <class Edge>
class SparseGraph {
 public:
  explicit SparseGraph(std::pmr::memory_resource& memory = *std::pmr::new_delete_resource())
      : ends_(&memory), edges_(&memory) {}

  NodeId size() const { return static_cast<NodeId>(ends_.size()); }
  /// Returns the edges that leave the node.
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

}  // namespace assay::statespace
