#pragma once

#include <map>
#include <utility>

#include "kernel/ir/guard_narrowing.h"
#include "kernel/ir/model.h"

/// Abstract interpretation of guards. It proves that moves (commands, or combinations of them: see model.h)
/// are mutually exclusive, or that a branch is never a self-loop.
namespace assay::ir {

/// An over-approximation of the states in which some conditions hold. It consists of an interval for each int
/// and Boolean variable, and of order relations between some pairs of int expressions.
class AbstractState {
 public:
  explicit AbstractState(const Model& model) : model_(&model) {}

  void constrain(VarId variable, const Range& range);
  void assume(ExprId condition, bool holds = true);
  void assume_enabled(const GuardedCommands& commands, MoveId move);
  /// Extends this set to cover the states of `other` too.
  void join(const AbstractState& other);

  bool is_empty() const { return is_empty_; }
  /// Has entries only for the variables whose range is narrower than the declared one.
  const std::map<VarId, Range>& bounds() const { return bounds_; }
  Range range_of(VarId variable) const;
  Range range_of(ExprId id) const;

 private:
  void assume_conjunct(ExprId part, bool holds);
  void assume(const Comparison& comparison);
  void exclude_value(ExprId id, const Range& value);

  const Model* model_;
  std::map<VarId, Range> bounds_;
  // For a pair of expressions, which of <, = and > are still possible. The lower id comes first.
  std::map<std::pair<ExprId, ExprId>, Comparison::OrderSet> orders_;
  bool is_empty_ = false;
};

/// Returns true only if no two of the moves are enabled together in any state of `known`.
bool are_mutually_exclusive(const GuardedCommands& commands, const std::vector<MoveId>& moves,
                            const AbstractState& known);

/// Returns true only if the branch changes every state of `known` in which the guard holds.
bool always_changes_state(const Model& model, ExprId guard, const Branch& branch, const AbstractState& known);

}  // namespace assay::ir
