#include "kernel/logic/clock_expressions.h"
#include "kernel/logic/horizon.h"
#include "kernel/logic/monitor_kinds.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/errors.h"
#include "kernel/support/match.h"
#include "kernel/support/option.h"

// A monitor runs `on_state` in each state, `on_jump` before a state is left, and `on_halt` in an absorbing
// state. Its `bscc_rule` decides a run that is caught in a BSCC. A fault is a run-time error of a script. It
// ends the run, and `on_fault` then gives the verdict that the steps so far imply, if any. A window is the
// time interval of a temporal operator. A horizon is the step at which operators without a time bound are cut
// off.

namespace assay::logic {
namespace {

/// A property's trigger is the condition that makes it apply, such as `a` in `G (a -> F b)`. This returns the
/// steps at which the trigger requires a response. The run may start earlier and end later.
Window window_of_trigger(const Query& query, Horizon horizon) {
  const auto& formula = std::get<Formula>(query.subject);
  const bool is_always =
      formula->kind == Formula::Kind::Not && formula->operands[0]->kind == Formula::Kind::Until;
  Window window = is_always ? formula->operands[0]->window : Window{};
  // An unbounded window keeps at least `implied_bound` steps, however early the horizon is.
  if (is_always && horizon && window.latest == ir::infinity)
    window.latest = std::max<double>(*horizon, window.earliest + window.implied_bound);
  return window;
}

/// Makes the monitor record in `triggered` whether the trigger has occurred. A run without it satisfies the
/// property vacuously, and the user is warned if all runs do. `counts` is the condition that the current step
/// is one at which the trigger requires a response.
void record_trigger(ir::Program& program, ir::ExprId trigger, ir::ExprId counts, ir::Monitor& monitor) {
  ir::Model& model = program.model;
  const ir::VarId seen = model.add({"triggered", ir::Type::Bool, {0, 1}});
  ir::ExprPool& pool = model.expressions;
  const auto note = [&](ir::ExprId occurs) {
    return ir::Block{{ir::Assignment{seen, pool.either(model.read(seen), occurs)}}};
  };
  monitor.on_state = note(pool.both(counts, trigger)) + monitor.on_state;
  // An absorbing state lasts for ever, so it reaches the window.
  if (model.can_halt()) monitor.on_halt = note(trigger) + monitor.on_halt;
  monitor.triggered = seen;
}

/// Replaces the atoms that have been simplified to constants by variables. A condition such as `x <= 9` folds
/// to true if the range of x ends at 9, but it holds only because a run faults before x exceeds 9. Such a run
/// must stay undecided, so the monitor must not know the value in advance.
Formula hide_constants(const Formula& formula, ir::Model& model) {
  Formula::Node node{.kind = formula->kind, .span = formula->span, .window = formula->window};
  for (const Formula& operand : formula->operands) node.operands.push_back(hide_constants(operand, model));
  if (node.kind != Formula::Kind::Atom) return Formula(std::move(node));
  const std::optional<ir::Value> truth = model.expressions.constant_value(formula->condition);
  if (!truth || !node.span.source || node.span.text() == (*truth != 0 ? "true" : "false")) return formula;
  return atom(model.read(model.add({"settled", ir::Type::Bool, {0, 1}, *truth})), node.span);
}

}  // namespace

std::optional<ir::Range> add_monitor(ir::Program& program, const Query& query, Horizon horizon,
                                     const Span& span) {
  ensure(!needs_solver(query), "a query that needs the solver has no monitor");
  if (horizon && !ClockExpressions(program).is_discrete())
    reject("a horizon counts steps, so it is not for a CTMC",
           "bound the property in time instead, as in F<=10");
  if (horizon && query.long_run() != nullptr)
    reject(span, "a long-run query takes no horizon",
           fmt::format("{} sets how long its runs are", Option::Length));
  if (const auto* formula = std::get_if<Formula>(&query.subject)) check_size(*formula, span);
  if (horizon && !relevant_steps(query, *horizon).is_truncated) horizon.reset();
  std::optional<ir::Range> range;
  const auto with_range = [&](ValueMonitor made) {
    range = made.range;
    return std::move(made.monitor);
  };
  ir::Monitor monitor = match(
      query.subject,
      [&](const Formula& formula) {
        if (!query.reward_bounds.empty())
          return make_monitor(program, *as_simple_path(formula), query.reward_bounds, horizon, span);
        return make_monitor(program, program.model.fault() ? hide_constants(formula, program.model) : formula,
                            horizon, span);
      },
      [&](const RunMeasure& measure) { return with_range(make_monitor(program, measure, horizon, span)); },
      [&](const RewardQuery& reward) { return with_range(make_monitor(program, reward, horizon, span)); },
      [](const StateExpression&) -> ir::Monitor { unreachable(); },
      [](const Filter&) -> ir::Monitor { unreachable(); });
  // A run that is stopped in a BSCC may not have visited all its states, so it could miss the trigger.
  if (query.trigger && (!monitor.bscc_rule || !program.model.can_halt())) {
    ClockExpressions clock(program);
    ir::ExprPool& pool = program.model.expressions;
    const ir::ExprId counts =
        clock.is_discrete() ? clock.is_within(window_of_trigger(query, horizon)) : pool.boolean(true);
    record_trigger(program, *query.trigger, counts, monitor);
  }
  // A query reads past values from history variables. `history.start` sets them in state 0, before the first
  // jump, and `history.advance` updates them before each state is left.
  if (!query.history.start.empty())
    monitor.on_state = ir::Block{{ir::If{ClockExpressions(program).has_jumped(), {}, query.history.start}}} +
                       monitor.on_state;
  monitor.on_jump = monitor.on_jump + query.history.advance;
  monitor.span = span;
  program.monitors.push_back(std::move(monitor));
  return range;
}

std::optional<SimplePath> record_hitting_time(ir::Program& program, const Query& query) {
  const auto* formula = std::get_if<Formula>(&query.subject);
  std::optional<SimplePath> path = formula != nullptr ? as_simple_path(*formula) : std::nullopt;
  if (!path || path->window.earliest > 0) return std::nullopt;
  ir::Monitor& monitor = program.monitors.back();
  monitor.value = program.model.add({"time", ir::Type::Real});
  monitor.on_state =
      ir::Block{{ir::Assignment{*monitor.value, ClockExpressions(program).entry_time()}}} + monitor.on_state;
  return path;
}

// A stop cuts the run short just as a fault does, so `on_fault` is the code that judges the steps so far.
void flush_delayed_monitors_at(ir::Program& program, std::uint32_t step) {
  for (ir::Monitor& monitor : program.monitors)
    monitor.on_state.push_back({ir::If{ClockExpressions(program).has_made_steps(step), monitor.on_fault}});
}

void add_horizon_monitor(ir::Program& program, Horizon horizon) {
  const ir::Block done{{ir::Decide{program.model.expressions.boolean(true)}}};
  ir::Monitor horizon_monitor{.on_halt = done, .on_fault = done};
  if (horizon)
    horizon_monitor.on_state = {{ir::If{ClockExpressions(program).has_made_steps(*horizon), done}}};
  program.monitors.push_back(std::move(horizon_monitor));
}

}  // namespace assay::logic
