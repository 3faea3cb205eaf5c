#pragma once

#include "kernel/statespace/sparse_graph.h"

/// Breadth-first exploration of a state space on one thread. ltl/product_search.h has the parallel search.
namespace assay::statespace {

/// Explores all states that are reachable from those in `storage`. A storage numbers its states in the order
/// of insertion, so it is also the queue.
///
/// `expand(node, depth)` is called once for each state, and must insert the state's successors. The depth is
/// the length of a shortest path to the state. If `expand` returns false, the search stops and returns false.
template <class Storage, class Expand>
bool breadth_first_search(const Storage& storage, const Expand& expand) {
  NodeId node = 0;
  for (std::uint32_t depth = 0; node < storage.size(); ++depth) {
    for (const NodeId level_end = storage.size(); node < level_end; ++node) {
      if (!expand(node, depth)) return false;
    }
  }
  return true;
}

}  // namespace assay::statespace
