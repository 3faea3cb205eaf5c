#include "kernel/logic/monitor_kinds.h"
#include "kernel/logic/reward_accumulator.h"
#include "kernel/support/diagnostic.h"

namespace assay::logic {
namespace {

using ir::BinaryOp;
using ir::ExprId;

/// A relative tolerance, so that a sum of ten rewards of 0.1 counts as equal to a bound of 1.
constexpr double rounding_tolerance = 1e-12;

ExprId satisfies_bound(ir::ExprPool& pool, const std::optional<Threshold>& limit, ExprId sum) {
  if (!limit) return pool.boolean(true);
  const bool is_raised = limit->is_lower == limit->is_strict;
  const ExprId bound =
      pool.real(limit->bound * (is_raised ? 1 + rounding_tolerance : 1 - rounding_tolerance));
  const BinaryOp less = limit->is_strict ? BinaryOp::Less : BinaryOp::LessEqual;
  return limit->is_lower ? pool.binary(less, bound, sum) : pool.binary(less, sum, bound);
}

}  // namespace

ir::Monitor make_monitor(ir::Program& program, const SimplePath& path, const std::vector<RewardBound>& bounds,
                         Horizon horizon, const Span& span) {
  ir::ExprPool& pool = program.model.expressions;
  const ExprId plain_goal = condition_of(pool, path.goal);
  const ExprId plain_stay = condition_of(pool, path.stay);
  ExprId is_within = pool.boolean(true);
  ExprId has_enough = is_within;
  ExprId no_transition_rewards = is_within;
  ExprId escape = pool.either(plain_goal, pool.negation(plain_stay));
  ir::Block on_state;
  ir::Block on_jump;
  for (const RewardBound& bound : bounds) {
    RewardAccumulator accumulator(program, bound.items, span);
    if (!accumulator.state_rewards().is_zero() && (bound.lower || path.window.earliest > 0))
      reject(span, "a reward that grows with time is supported only with upper bounds",
             "bound the time instead, or a reward of steps");
    const ExprId sum = program.model.read(accumulator.sum());
    is_within = pool.both(is_within, satisfies_bound(pool, bound.upper, sum));
    has_enough = pool.both(has_enough, satisfies_bound(pool, bound.lower, sum));
    if (bound.lower || path.window.earliest > 0)
      no_transition_rewards = pool.both(no_transition_rewards, accumulator.earns_only_state_rewards());
    escape = pool.either(escape, accumulator.may_earn());
    on_state = on_state + accumulator.earn_arrival();
    on_jump = on_jump + accumulator.earn_departure();
  }
  const Formula bounded = until(atom(pool.both(is_within, plain_stay)),
                                atom(pool.both(pool.both(is_within, has_enough), plain_goal)), path.window);
  ir::Monitor monitor = make_monitor(program, path.is_negated ? !bounded : bounded, horizon, span);
  monitor.on_state = on_state + monitor.on_state;
  monitor.on_jump = monitor.on_jump + on_jump;
  // In an absorbing goal state, a self-loop may still earn the missing reward, so do not decide yet.
  monitor.on_halt = {
      {ir::If{pool.either(pool.negation(plain_goal), no_transition_rewards), monitor.on_halt}}};
  if (monitor.bscc_rule) monitor.bscc_rule->escape = escape;
  return monitor;
}

}  // namespace assay::logic
