#pragma once

#include "kernel/logic/clock_terms.h"
#include "kernel/logic/query.h"

namespace assay::logic {

/// A variable in which a monitor adds up a run's rewards, and the blocks that do so.
class Earnings {
 public:
  /// The items of one kind, added up.
  struct Income {
    ir::ExprId total;
    ir::Block checks;  ///< That each item which applies is a proper reward.
    double most = 0;

    bool is_none() const { return most == 0 && checks.empty(); }
  };

  Earnings(ir::Program& program, const std::vector<RewardItem>& items, Span span);

  ir::VarId sum() const { return sum_; }
  const Income& in_states() const { return in_states_; }
  double most_in_a_jump() const { return on_leaving_.most + on_arrival_.most; }
  /// Rounding could carry a long sum past the ceiling that the statistics rely on, so it stops there.
  void limit_to(double ceiling) { ceiling_ = ceiling; }

  ir::Block earn(ir::ExprId amount);
  ir::Block earn_stay(ir::ExprId duration);
  /// For `on_jump`: the whole stay, and what the jump earns by its action.
  ir::Block earn_departure();
  /// For `on_state`: the rest of what the jump earns.
  ir::Block earn_arrival();

  // These two are for a state that cannot change.
  /// Holds unless a self-loop may go on earning.
  ir::ExprId has_only_time_left();
  /// Fails if no time passes there either.
  ir::Block check_that_time_passes();

  /// States in which a reward may be in error.
  ir::ExprId may_be_improper();
  /// States from which something may be earned, or be in error.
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
