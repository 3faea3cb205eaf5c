#pragma once

#include <functional>

#include "kernel/ir/model.h"
#include "kernel/logic/automaton.h"

namespace assay::logic {

/// The variables that run an automaton in a monitor, and the statements on them.
class AutomatonCode {
 public:
  /// The condition that stands for an input.
  using Inputs = std::function<ir::ExprId(TermId)>;

  AutomatonCode(ir::Model& model, const Terms& terms, const Automaton& automaton);

  /// Reads one state. `now` must be one more each time.
  ir::Block step(const Inputs& inputs, ir::ExprId now);
  /// After `step`, decides as if the inputs kept their values for ever.
  ir::Block finish(const Inputs& inputs);

  ir::ExprId is_satisfied() { return is_at(Automaton::satisfied); }
  ir::ExprId is_violated() { return is_at(Automaton::violated); }
  ir::ExprId is_open();
  /// Whether what is left of the formula holds, given which obligations do.
  ir::ExprId would_hold(const std::function<ir::ExprId(TermId)>& obligation);

  std::vector<ir::VarId> variables() const;

 private:
  using Arrival = Automaton::Arrival;

  ir::ExprId number(std::size_t value);
  ir::ExprId is_at(std::size_t code);
  ir::ExprId by_arrival(const std::function<ir::ExprId(const Arrival&)>& value);
  ir::ExprId by_state(const std::function<ir::ExprId(const Automaton::State&)>& value, ir::ExprId if_violated,
                      ir::ExprId if_satisfied);
  ir::ExprId has_expired(TermId term, ir::ExprId now);

  ir::Model& model_;
  ir::ExprPool& pool_;
  const Terms& terms_;
  const Automaton& automaton_;
  /// The state is kept as the arrival at it, which also says how to set the timers. Arrivals at one state
  /// have neighbouring codes, and a verdict's code is its state.
  std::map<Arrival, std::size_t> codes_;
  ir::VarId code_{};
  std::map<Automaton::Timer, ir::VarId> starts_;
};

}  // namespace assay::logic
