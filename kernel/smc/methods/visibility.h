#pragma once

#include "kernel/ir/abstract_state.h"
#include "kernel/logic/query.h"

/// The condition of partial-order reduction that concerns the query: a move may be taken early only if the
/// query cannot see it. See partial_order_reduction.h.
namespace assay::methods {

/// Tells which moves cannot make an optimum worse by coming earlier in a run.
///
/// Such a move earns no reward, and changes no condition of the query, except in the direction that the
/// optimum favours. For example, it may make the goal of `Pmax=? [ F goal ]` true, but not false.
class Visibility {
 public:
  Visibility(const ir::Model& model, const logic::Query& query, logic::Horizon horizon, Optimum optimum);

  /// Whether it is shown that the commands, taken together with this action, are such a move in all of
  /// `states`.
  bool is_harmless(const std::vector<ir::MoveId>& commands, ir::ActionId action,
                   const ir::AbstractState& states) const;

  /// An expression, and the ways in which a harmless move may change it.
  struct Observation {
    ir::ExprId expression;
    bool may_rise = false, may_fall = false;
  };

 private:
  void observe(const logic::Formula& formula, bool is_wanted);
  void observe(const logic::RewardQuery& query, bool is_maximum);
  void observe(const std::vector<logic::RewardItem>& items);
  bool may_earn(const logic::RewardItem& item, ir::ActionId action, const ir::AbstractState& states) const;

  const ir::Model& model_;
  bool sees_every_step_;
  std::vector<Observation> observations_;
  std::vector<logic::RewardItem> rewards_;
};

}  // namespace assay::methods
