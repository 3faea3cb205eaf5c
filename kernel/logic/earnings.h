#pragma once

#include "kernel/logic/clock_terms.h"
#include "kernel/logic/query.h"

/// Generates the monitor code that accumulates the state and transition rewards of a run.
namespace assay::logic {

/// Adds a variable for the accumulated reward to the program, and builds the blocks that update it.
class Earnings {
 public:
  /// The sum of all reward items of one kind.
  struct Income {
    ir::ExprId total;
    ir::Block checks;  ///< They fail if an item that applies is negative or not finite.
    double most = 0;

    bool is_none() const { return most == 0 && checks.empty(); }
  };

  Earnings(ir::Program& program, const std::vector<RewardItem>& items, Span span);

  ir::VarId sum() const { return sum_; }
  const Income& in_states() const { return in_states_; }
  double most_in_a_jump() const { return on_leaving_.most + on_arrival_.most; }
  /// Caps the sum, because rounding could push it above the ceiling on which the statistics rely.
  void limit_to(double ceiling) { ceiling_ = ceiling; }

  ir::Block earn(ir::ExprId amount);
  ir::Block earn_stay(ir::ExprId duration);
  /// For `on_jump`: adds the state reward for the whole sojourn, and the reward for the jump's action.
  ir::Block earn_departure();
  /// For `on_state`: adds the transition rewards that are evaluated in the target state.
  ir::Block earn_arrival();

  // The next two are for a state that cannot change.
  /// Holds unless a self-loop may keep earning transition rewards.
  ir::ExprId has_only_time_left();
  /// Fails if the state is urgent, because time could then never advance.
  ir::Block check_that_time_passes();

  /// Holds in the states in which a reward may be negative or not finite.
  ir::ExprId may_be_improper();
  /// Holds in the states from which a reward may be non-zero or invalid.
  ir::ExprId may_earn();

 private:
  enum class Kind : std::uint8_t { InStates, OnLeaving, OnArrival };

  static Kind kind_of(const RewardItem& item);
  Income add_up(Kind kind);
  ir::ExprId is_proper(ir::ExprId reward);
  ir::ExprId may_affect(const RewardItem& arrival);

  ir::Program& program_;
  ir::ExprPool& pool_;
  ClockTerms clock_;
  const std::vector<RewardItem>& items_;
  Span span_;
  ir::VarId sum_;
  Income in_states_, on_leaving_, on_arrival_;
  double ceiling_ = ir::infinity;
};

}  // namespace assay::logic
