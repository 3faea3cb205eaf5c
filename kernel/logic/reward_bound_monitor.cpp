// Builds the monitor of an until with bounds on rewards. It adds up each reward along the run, and monitors a
// formula whose conditions read those sums (see reward_bounds.h).

#include "kernel/logic/monitor_kinds.h"
#include "kernel/logic/reward_accumulator.h"
#include "kernel/logic/reward_bounds.h"
#include "kernel/support/diagnostic.h"

namespace assay::logic {

using ir::ExprId;

ir::Monitor make_monitor(ir::Program& program, const SimplePath& path, const std::vector<RewardBound>& bounds,
                         Horizon horizon, const Span& span) {
  ir::ExprPool& pool = program.model.expressions;
  const ExprId plain_goal = condition_of(pool, path.goal);
  const ExprId plain_stay = condition_of(pool, path.stay);
  std::vector<ExprId> sums;
  ExprId no_transition_rewards = pool.boolean(true);
  ExprId escape = pool.either(plain_goal, pool.negation(plain_stay));
  ir::Block on_state;
  ir::Block on_jump;
  for (const RewardBound& bound : bounds) {
    RewardAccumulator accumulator(program, bound.items, span);
    if (!accumulator.state_rewards().is_zero() && (bound.lower || path.window.earliest > 0))
      reject(span, "a reward that grows with time is supported only with upper bounds",
             "bound the time instead, or a reward of steps");
    sums.push_back(program.model.read(accumulator.sum()));
    if (bound.lower || path.window.earliest > 0)
      no_transition_rewards = pool.both(no_transition_rewards, accumulator.earns_only_state_rewards());
    escape = pool.either(escape, accumulator.may_earn());
    on_state = on_state + accumulator.earn_arrival();
    on_jump = on_jump + accumulator.earn_departure();
  }
  ir::Monitor monitor = make_monitor(program, with_reward_bounds(pool, path, bounds, sums), horizon, span);
  monitor.on_state = on_state + monitor.on_state;
  monitor.on_jump = monitor.on_jump + on_jump;
  // In an absorbing goal state, a self-loop may still earn the missing reward, so do not decide yet.
  monitor.on_halt = {
      {ir::If{pool.either(pool.negation(plain_goal), no_transition_rewards), monitor.on_halt}}};
  if (monitor.bscc_rule) monitor.bscc_rule->escape = escape;
  return monitor;
}

}  // namespace assay::logic
