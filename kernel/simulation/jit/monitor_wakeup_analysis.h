#pragma once

#include "kernel/ir/abstract_state.h"
#include "kernel/ir/program.h"

/// A static analysis that finds what a step cannot change for a monitor, so that this part of the monitor's
/// code can be omitted after the step. A *monitor* is IR code that observes a run and decides a property
/// (ir::Monitor). A step *wakes* it if that code may have an effect in the new state.
namespace assay::jit {

/// Maps each assigned variable to the range of values that it may receive.
using AssignedRanges = std::map<ir::VarId, ir::Range>;

/// What is known of a step when its code is generated.
struct KnownStep {
  const ir::AbstractState& before;
  const AssignedRanges& assigned;
};

/// Analyses the `on_state` block of one monitor. Its answers are about steps from a state in which the
/// monitor did not decide.
class MonitorWakeupAnalysis {
 public:
  MonitorWakeupAnalysis(const ir::Program& program, const ir::Block& on_state);

  /// Returns whether the block may have an effect after the step.
  bool may_wake(const KnownStep& step) const;
  /// Returns conditions whose values are known after the step. For example, a monitor that waits for `a || b`
  /// knows that `b` is still false after a step that changes only `a`.
  std::map<ir::ExprId, bool> facts_after(const KnownStep& step) const;
  /// If the block only decides, and only when one of some conditions holds, returns these conditions.
  const std::optional<std::vector<ir::ExprId>>& deciding_conditions() const { return deciding_conditions_; }

 private:
  struct Fact {
    bool holds;
    std::vector<ir::VarId> variables;
  };

  bool is_changed_only_by_steps(const std::vector<ir::VarId>& variables) const;
  bool collect_deciding_conditions(const ir::Block& block, std::vector<ir::ExprId>& conditions) const;
  void propagate(ir::ExprId condition, bool holds);
  std::optional<bool> value_of(ir::ExprId condition) const;

  const ir::Program& program_;
  const ir::Block& on_state_;
  std::optional<std::vector<ir::ExprId>> deciding_conditions_;
  std::optional<std::vector<ir::VarId>> inputs_;  // Set if the block only decides, from the model's state.
  std::map<ir::ExprId, Fact> facts_;              // They hold in every state in which the monitor waits.
};

}  // namespace assay::jit
