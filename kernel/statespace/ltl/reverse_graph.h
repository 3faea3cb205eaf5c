#pragma once

#include <deque>

#include "kernel/statespace/ltl/sharded_product.h"

/// The edges that an accepting cycle could use, in the product of a model and a property automaton. The nodes
/// are partitioned by a hash into *shards*, and each worker holds only its own. An edge is stored in the
/// shard of its target, because only that shard knows the target's index.
///
/// An *eventuality* is a goal that the formula requires at some step, such as p in `F p`. An edge *postpones*
/// it if it leaves that goal to a later step. A cycle is *accepting* if no eventuality is postponed on all of
/// its edges.
namespace assay::statespace {

/// The edges into the nodes of one shard, as a linked list for each node. It only grows at its end.
class IncomingEdges {
 public:
  struct Edge {
    GlobalNode source;
    NodeId target;
    logic::AcceptanceSet postponed;

    bool operator==(const Edge&) const = default;
  };

  explicit IncomingEdges(BoundedMemoryResource& memory) : entries_(&memory), last_entries_(&memory) {}

  std::size_t size() const { return entries_.size(); }
  const Edge& operator[](std::size_t number) const { return entries_[number].edge; }
  logic::AcceptanceSet postponed_by_any() const { return postponed_by_any_; }

  void add(const Edge& edge) {
    if (entries_.size() == no_node) throw std::bad_alloc();
    if (edge.target >= last_entries_.size()) last_entries_.resize(edge.target + 1, no_node);
    postponed_by_any_ |= edge.postponed;
    entries_.push_back({edge, last_entries_[edge.target]});
    last_entries_[edge.target] = static_cast<NodeId>(entries_.size() - 1);
  }
  /// The steps of one source are generated close together, so a few of the latest edges show most duplicates.
  bool was_just_added(const Edge& edge) const {
    NodeId number = last_entry_of(edge.target);
    for (unsigned left = 2 * lane_count; left > 0 && number != no_node;
         --left, number = entries_[number].previous) {
      if (entries_[number].edge == edge) return true;
      if (entries_.size() - number > max_recent_edges) break;
    }
    return false;
  }
  template <class Visit>
  void for_each_into(NodeId target, const Visit& visit) const {
    for (NodeId number = last_entry_of(target); number != no_node; number = entries_[number].previous)
      visit(entries_[number].edge);
  }

 private:
  static constexpr std::size_t max_recent_edges = 1U << 14U;

  struct Entry {
    Edge edge;
    NodeId previous;  // The entry before it with the same target.
  };

  NodeId last_entry_of(NodeId target) const {
    return target < last_entries_.size() ? last_entries_[target] : no_node;
  }

  std::pmr::deque<Entry> entries_;
  std::pmr::vector<NodeId> last_entries_;
  logic::AcceptanceSet postponed_by_any_ = 0;
};

/// Indexed by shard. The entries for the shards of other workers are empty.
using ReverseGraph = std::vector<IncomingEdges>;

/// A cycle whose last edge leads back to `start`.
struct AcceptingCycle {
  GlobalNode start;
  std::vector<ProductEdge> edges;
};

}  // namespace assay::statespace
