#pragma once

#include "kernel/statespace/state_storage.h"

namespace assay::numeric {

/// The states of an earlier complete exploration, with their successors but without probabilities. The points
/// of a sweep often differ only in those. A StateSpace that is given these uses their numbering for as long
/// as its own successors agree with them, and so needs no hash table. That changes nothing but its speed.
struct KnownStates {
  std::size_t key_size = 0;
  std::vector<statespace::PackedWord> keys;
  statespace::SparseGraph<statespace::NodeId> successors;

  statespace::PackedWords key(statespace::NodeId state) const { return {&keys[state * key_size], key_size}; }
};

}  // namespace assay::numeric
