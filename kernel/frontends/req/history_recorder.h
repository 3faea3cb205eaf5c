#pragma once

#include <map>

#include "kernel/ir/definedness.h"
#include "kernel/ir/model.h"
#include "kernel/logic/query.h"

/// Implements the parts of .req that look into the past, such as `last(x)`, `duration(c, 2 s)` and `time`. A
/// state of the IR has no past, so each of them needs *history variables*: hidden variables that are updated
/// in every tick (step). For example, `last(x)` becomes a variable that is assigned x just before each step.
namespace assay::req {

/// A whole number of ticks, up to 2^53.
using Ticks = double;

/// Adds hidden variables that record the past, and the statements that update them. The model has one
/// recorder, which is updated at the start of each tick. Each query has its own, so it cannot affect a run.
class HistoryRecorder {
 public:
  explicit HistoryRecorder(ir::Model& model) : model_(model), definedness_(model.expressions) {}

  /// Returns the value from `ticks` ticks ago, or from state 0 if the run is shorter. The value is recorded
  /// in every tick, even if the code that uses it does not run. So an undefined value faults only when it is
  /// read.
  ir::ExprId past(ir::ExprId value, std::uint32_t ticks, const Span& span);
  /// Whether the condition held in each of the `ticks` states before this one. Undefined counts as false.
  ir::ExprId has_held(ir::ExprId condition, Ticks ticks, const Span& span);
  /// Whether `set` has held in this state or an earlier one, and `reset` has held neither then nor since.
  ir::ExprId latch(ir::ExprId set, ir::ExprId reset);
  /// The bounded past operator "once": whether the condition held in a state whose age is in the window
  /// `ago`. The evaluation of the condition must not be able to fail.
  ir::ExprId once(ir::ExprId condition, const logic::Window& ago, const Span& span);
  /// Returns the number of ticks so far, as a real.
  ir::ExprId ticks();

  logic::HistoryUpdates history() const;
  /// Returns the relations between the history variables that hold in every state.
  std::vector<ir::ExprId> invariants() const;

 private:
  using Key = std::pair<ir::ExprId, std::uint32_t>;

  ir::VarId add(ir::Type type, const ir::Range& range);
  /// Like `past`, for a value whose evaluation cannot fail.
  ir::ExprId record(ir::ExprId value, std::uint32_t ticks, const Span& span);
  ir::ExprId delay_line(ir::ExprId value, std::uint32_t ticks, const Span& span);

  ir::Model& model_;
  ir::Definedness definedness_;
  ir::Block start_;
  std::vector<ir::Block> advances_;
  std::map<Key, ir::ExprId> past_values_;
  std::map<ir::ExprId, std::map<Ticks, ir::VarId>> duration_counters_;
  std::optional<ir::VarId> ticks_;
};

/// Returns a variable without a name. Its initial value is 0, or the range's lower bound if 0 is outside.
ir::Variable make_unnamed_variable(ir::Role role, ir::Type type, const ir::Range& range);

/// Adds a hidden counter with the range [0, limit]. It is an int if that fits, and otherwise a real.
ir::VarId add_counter(ir::Model& model, Ticks limit);
/// Returns min(counter + 1, limit).
ir::ExprId increment_saturating(ir::Model& model, ir::VarId counter, Ticks limit);
/// Returns (counter + 1) mod period.
ir::ExprId increment_modulo(ir::Model& model, ir::VarId counter, Ticks period);
ir::ExprId has_value(ir::Model& model, ir::VarId variable, ir::Value value);
/// The counters must count the same thing and be sorted by their limits. For each adjacent pair, this returns
/// the invariant: first == min(second, limit of first).
std::vector<ir::ExprId> counter_invariants(ir::Model& model, const std::vector<ir::VarId>& counters);

}  // namespace assay::req
