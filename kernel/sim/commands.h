#pragma once

#include <vector>

#include "kernel/sim/executor.h"
#include "kernel/sim/run.h"
#include "kernel/sim/shares.h"

namespace assay::sim {

/// The meaning of one command that is enabled. All but `could_change_state` may throw RunError.
class Commands {
 public:
  explicit Commands(const ir::Model& model) : model_(model) {}

  /// By branch. They last until the next call.
  std::span<const Share> shares_of(const ir::Command& command, ir::StateView state) const;
  /// One that would fail counts as a change, so that the run goes on and meets the error.
  bool could_change_state(const ir::Command& command, ir::StateView state) const;

  /// Chooses a branch, and adds what it assigns to `changes`.
  void take(const ir::Command& command, ir::StateView state, Stream& stream,
            std::vector<Setting>& changes) const;
  std::size_t choose_branch(std::span<const Share> shares, Stream& stream) const;
  void apply(const ir::Branch& branch, ir::StateView state, std::vector<Setting>& changes) const;

 private:
  bool is_continuous() const { return model_.time == ir::Time::Continuous; }

  const ir::Model& model_;
  // Kept only so that a step allocates nothing.
  mutable std::vector<Share> shares_;
  mutable std::vector<double> thresholds_;
};

/// Throws RunError unless a choice can be made among options that weigh so much together.
void check_total(ir::Time time, double total);

}  // namespace assay::sim
