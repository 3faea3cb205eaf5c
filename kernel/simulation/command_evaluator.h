#pragma once

#include <vector>

#include "kernel/simulation/simulator.h"
#include "kernel/simulation/statement_executor.h"
#include "kernel/simulation/weighted_choice.h"

namespace assay::simulation {

/// Defines the semantics of one enabled guarded command: the weights of its branches, the random choice of a
/// branch, and that branch's update. All methods except `could_change_state` may throw RunError.
class CommandEvaluator {
 public:
  explicit CommandEvaluator(const ir::Model& model) : model_(model), time_(model.time()) {}

  /// Returns the probability or rate of each branch. The result is valid until the next call.
  std::span<const WeightedAlternative> branch_weights(const ir::Command& command, ir::StateView state) const;
  /// A command whose evaluation would fail counts as a change, so that the run continues and reports the
  /// error.
  bool could_change_state(const ir::Command& command, ir::StateView state) const;

  /// Chooses a branch, and appends its assignments to `changes`.
  void execute(const ir::Command& command, ir::StateView state, RandomStream& stream,
               std::vector<VariableValue>& changes) const;
  std::size_t choose_branch(std::span<const WeightedAlternative> alternatives, RandomStream& stream) const;
  void apply(const ir::Branch& branch, ir::StateView state, std::vector<VariableValue>& changes) const;

 private:
  bool is_continuous() const { return time_ == ir::Time::Continuous; }

  const ir::Model& model_;
  ir::Time time_;
  // Buffers that are reused so that a step allocates no memory.
  mutable std::vector<WeightedAlternative> weights_;
  mutable std::vector<double> thresholds_;
};

/// Throws RunError if the total weight of the enabled moves is too large or too small to draw from.
void check_total_weight(ir::Time time, double total);

}  // namespace assay::simulation
