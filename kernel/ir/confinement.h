#pragma once

#include <map>
#include <utility>

#include "kernel/ir/model.h"

namespace assay::ir {

/// What is known of the states in which some conditions hold: bounds on ints and Booleans, and the order of
/// some pairs of ints. It may take in more states than those, but never fewer.
class Confinement {
 public:
  explicit Confinement(const Model& model) : model_(&model) {}

  void confine(VarId variable, const Range& range);
  void assume(ExprId condition, bool holds = true);
  void assume_enabled(MoveId move);
  /// Takes in the states of the other as well.
  void widen_to(const Confinement& other);

  bool is_empty() const { return is_empty_; }
  /// Only of the variables that it knows more of than their declarations say.
  const std::map<VarId, Range>& bounds() const { return bounds_; }
  Range range_of(VarId variable) const;
  Range range_of(ExprId id) const;

 private:
  /// Which of <, = and > are possible, a bit each.
  using Orders = unsigned;

  void assume_order(ExprId lhs, ExprId rhs, Orders orders);
  void confine_beside(ExprId id, const Range& other, Orders orders);

  const Model* model_;
  std::map<VarId, Range> bounds_;
  std::map<std::pair<ExprId, ExprId>, Orders> orders_;
  bool is_empty_ = false;
};

/// Whether no two of the moves can be enabled in one of those states.
bool are_exclusive(const std::vector<MoveId>& moves, const Confinement& known);

/// Whether the branch changes each of those states in which the guard holds.
bool always_changes_state(const Model& model, ExprId guard, const Branch& branch, const Confinement& known);

}  // namespace assay::ir
