#pragma once

#include <vector>

#include "kernel/sim/executor.h"
#include "kernel/sim/run.h"
#include "kernel/sim/shares.h"

namespace assay::sim {

/// Defines the semantics of one enabled guarded command: the weights of its branches, the random choice of a
/// branch, and that branch's update. All methods except `could_change_state` may throw RunError.
class Commands {
 public:
  explicit Commands(const ir::Model& model) : model_(model) {}

  /// Returns the probability or rate of each branch. The result is valid until the next call.
  std::span<const Share> shares_of(const ir::Command& command, ir::StateView state) const;
  /// A command whose evaluation would fail counts as a change, so that the run continues and reports the
  /// error.
  bool could_change_state(const ir::Command& command, ir::StateView state) const;

  /// Chooses a branch, and appends its assignments to `changes`.
  void take(const ir::Command& command, ir::StateView state, Stream& stream,
            std::vector<Setting>& changes) const;
  std::size_t choose_branch(std::span<const Share> shares, Stream& stream) const;
  void apply(const ir::Branch& branch, ir::StateView state, std::vector<Setting>& changes) const;

 private:
  bool is_continuous() const { return model_.time == ir::Time::Continuous; }

  const ir::Model& model_;
  // Buffers that are reused so that a step allocates no memory.
  mutable std::vector<Share> shares_;
  mutable std::vector<double> thresholds_;
};

/// Throws RunError if the total weight of the enabled options is too large or too small to draw from.
void check_total(ir::Time time, double total);

}  // namespace assay::sim
