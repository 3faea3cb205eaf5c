#pragma once

#include <memory>

#include "kernel/ir/model.h"

namespace assay::reachability {

/// An immutable copy of a state. A step of a large model changes few variables, so a snapshot shares with
/// another one the pages that are the same in both.
class StateSnapshot {
 public:
  /// `similar` may be null.
  StateSnapshot(ir::StateView state, const StateSnapshot* similar);

  /// The state must have the size of the one that was copied.
  void copy_to(ir::State& state) const;

 private:
  std::vector<std::shared_ptr<const ir::State>> pages_;
};

}  // namespace assay::reachability
