#pragma once

#include <functional>

#include "kernel/ir/model.h"
#include "kernel/logic/monitor_automaton.h"

/// Compiles a MonitorAutomaton to IR, so that every simulation engine can run it. monitor_automaton.h defines
/// its inputs, obligations and timers.
namespace assay::logic {

/// Adds variables for the automaton's state and timers to a model, and builds the statements that use them.
class AutomatonCode {
 public:
  /// Maps an input of the automaton to the condition that gives its value.
  using Inputs = std::function<ir::ExprId(NnfTermId)>;

  AutomatonCode(ir::Model& model, const NnfTermPool& terms, const MonitorAutomaton& automaton);

  /// Returns the code for one transition. `now` must increase by one from each execution to the next.
  ir::Block step(const Inputs& inputs, ir::ExprId now);
  /// Returns code that decides as if the inputs kept their values for ever. It must run after `step`.
  ir::Block finish(const Inputs& inputs);

  ir::ExprId is_satisfied() { return is_at(MonitorAutomaton::satisfied); }
  ir::ExprId is_violated() { return is_at(MonitorAutomaton::violated); }
  ir::ExprId is_undecided();
  /// Returns the condition that the rest of the formula holds, given the truth of each obligation.
  ir::ExprId evaluate_obligations(const std::function<ir::ExprId(NnfTermId)>& obligation);

  std::vector<ir::VarId> variables() const;

 private:
  using Target = MonitorAutomaton::Target;

  ir::ExprId integer(std::size_t value);
  ir::ExprId is_at(std::size_t code);
  ir::ExprId select_by_target(const std::function<ir::ExprId(const Target&)>& value);
  ir::ExprId select_by_state(const std::function<ir::ExprId(const MonitorAutomaton::State&)>& value,
                             ir::ExprId if_violated, ir::ExprId if_satisfied);
  ir::ExprId has_expired(NnfTermId term, ir::ExprId now);

  ir::Model& model_;
  ir::ExprPool& pool_;
  const NnfTermPool& terms_;
  const MonitorAutomaton& automaton_;
  /// `code_` holds the target of the last transition, which gives both the state and the timer updates.
  /// Targets with the same state have consecutive codes, and the code of a verdict equals its state number.
  std::map<Target, std::size_t> codes_;
  ir::VarId code_{};
  std::map<MonitorAutomaton::Timer, ir::VarId> timer_starts_;
};

}  // namespace assay::logic
