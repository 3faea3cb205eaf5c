#pragma once

#include "kernel/logic/clock_expressions.h"
#include "kernel/logic/query.h"

/// Generates the monitor code that accumulates the state and transition rewards of a run.
///
/// A jump is a transition from one state to the next, and a sojourn is the stay in a state between two jumps.
/// `on_state` and `on_jump` are blocks of ir::Monitor.
namespace assay::logic {

/// Adds a variable for the accumulated reward to the program, and builds the blocks that update it.
class RewardAccumulator {
 public:
  /// The sum of all reward items of one kind.
  struct RewardTerm {
    ir::ExprId total;
    ir::Block checks;  ///< They fail if an item that applies is negative or not finite.
    double max_value = 0;

    bool is_zero() const { return max_value == 0 && checks.empty(); }
  };

  RewardAccumulator(ir::Program& program, const std::vector<RewardItem>& items, Span span);

  ir::VarId sum() const { return sum_; }
  const RewardTerm& state_rewards() const { return state_rewards_; }
  double max_transition_reward() const { return action_rewards_.max_value + arrival_rewards_.max_value; }
  /// Caps the sum, because rounding could push it above the ceiling on which the statistics rely.
  void limit_to(double ceiling) { ceiling_ = ceiling; }

  ir::Block earn(ir::ExprId amount);
  ir::Block earn_sojourn(ir::ExprId duration);
  /// For `on_jump`: adds the state reward for the whole sojourn, and the reward for the jump's action.
  ir::Block earn_departure();
  /// For `on_state`: adds the transition rewards that are evaluated in the target state.
  ir::Block earn_arrival();

  // The next two are for a state that cannot change.
  /// Holds unless a self-loop may keep earning transition rewards.
  ir::ExprId earns_only_state_rewards();
  /// Fails if the state is urgent, because time could then never advance.
  ir::Block check_that_time_passes();

  /// Holds in the states in which a reward may be negative or not finite.
  ir::ExprId may_be_invalid();
  /// Holds in the states from which a reward may be non-zero or invalid.
  ir::ExprId may_earn();

 private:
  enum class Kind : std::uint8_t { State, Action, Arrival };

  static Kind kind_of(const RewardItem& item);
  RewardTerm sum_items(Kind kind);
  ir::ExprId is_valid(ir::ExprId reward);
  ir::ExprId may_affect(const RewardItem& arrival);

  ir::Program& program_;
  ir::ExprPool& pool_;
  ClockExpressions clock_;
  const std::vector<RewardItem>& items_;
  Span span_;
  ir::VarId sum_;
  RewardTerm state_rewards_, action_rewards_, arrival_rewards_;
  double ceiling_ = ir::infinity;
};

}  // namespace assay::logic
