#include "kernel/base/diagnostic.h"
#include "kernel/logic/earnings.h"
#include "kernel/logic/monitor_kinds.h"

namespace assay::logic {
namespace {

using ir::BinaryOp;
using ir::ExprId;

/// A relative tolerance, so that a sum of ten rewards of 0.1 counts as equal to a bound of 1.
constexpr double rounding = 1e-12;

ExprId admits(ir::ExprPool& pool, const std::optional<Threshold>& limit, ExprId sum) {
  if (!limit) return pool.boolean(true);
  const bool is_raised = limit->is_lower == limit->is_strict;
  const ExprId bound = pool.real(limit->bound * (is_raised ? 1 + rounding : 1 - rounding));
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
  ExprId is_at_rest = is_within;
  ExprId escape = pool.either(plain_goal, pool.negation(plain_stay));
  ir::Block on_state;
  ir::Block on_jump;
  for (const RewardBound& bound : bounds) {
    Earnings earnings(program, bound.items, span);
    if (!earnings.in_states().is_none() && (bound.lower || path.window.earliest > 0))
      reject(span, "a reward that grows with time is supported only with upper bounds",
             "bound the time instead, or a reward of steps");
    const ExprId sum = program.model.read(earnings.sum());
    is_within = pool.both(is_within, admits(pool, bound.upper, sum));
    has_enough = pool.both(has_enough, admits(pool, bound.lower, sum));
    if (bound.lower || path.window.earliest > 0)
      is_at_rest = pool.both(is_at_rest, earnings.has_only_time_left());
    escape = pool.either(escape, earnings.may_earn());
    on_state = on_state + earnings.earn_arrival();
    on_jump = on_jump + earnings.earn_departure();
  }
  const Formula bounded = until(atom(pool.both(is_within, plain_stay)),
                                atom(pool.both(pool.both(is_within, has_enough), plain_goal)), path.window);
  ir::Monitor monitor = make_monitor(program, path.is_negated ? !bounded : bounded, horizon, span);
  monitor.on_state = on_state + monitor.on_state;
  monitor.on_jump = monitor.on_jump + on_jump;
  // In an absorbing goal state, a self-loop may still earn the missing reward, so do not decide yet.
  monitor.on_halt = {{ir::If{pool.either(pool.negation(plain_goal), is_at_rest), monitor.on_halt}}};
  if (monitor.trap) monitor.trap->escape = escape;
  return monitor;
}

}  // namespace assay::logic
