#include "kernel/frontends/req/timing.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "kernel/frontends/req/expression_parser.h"
#include "kernel/frontends/time_units.h"
#include "kernel/support/syntax/nesting_guard.h"

namespace assay::req {
namespace {

using ast::Expression;
using ir::BinaryOp;
using ir::ExprId;

constexpr ir::Period nanosecond{1, 1e9};
constexpr double max_ticks_of_a_bound = 2e9;
constexpr double max_ticks_of_a_timer = 9e15;  // Below 2^53, so that a double can count ticks exactly.

bool is_in_ticks(const Expression& amount) {
  return amount.kind != Expression::Kind::Duration || amount.tokens.front().text() == "ticks";
}

double numeric_part(const Expression& amount, const LoweringContext& context) {
  const double number = evaluate(amount.kind == Expression::Kind::Duration ? amount.operands.front() : amount,
                                 double_type, context);
  if (number < 0) reject(amount.span, fmt::format("a duration cannot be negative, but this is {}", number));
  return number;
}

double positive_seconds(const Expression& duration, InstanceScope& scope) {
  const double seconds = seconds_of(duration, {&scope});
  if (seconds < 1e-9 || seconds > 1e9) reject(duration.span, "a period must be from 1e-9 to 1e9 s");
  return seconds;
}

ir::Period in_lowest_terms(std::int64_t nanoseconds) {
  const std::int64_t common = std::gcd(nanoseconds, std::int64_t{1'000'000'000});
  const std::int64_t numerator = nanoseconds / common;
  return {static_cast<double>(numerator), 1e9 / static_cast<double>(common)};
}

ir::Period declared_tick(InstanceScope& top) {
  const std::vector<Expression>& ticks = top.workspace().specification.ticks;
  const double seconds = positive_seconds(ticks.front(), top);
  for (const Expression& other : ticks) {
    if (ir::Period{seconds}.periods_in(positive_seconds(other, top)) != 1)
      reject(other.span, fmt::format("another tick is declared at {}", format_location(ticks.front().span)));
  }
  const double nanoseconds = nanosecond.periods_in(seconds);
  return nanoseconds == std::floor(nanoseconds) ? in_lowest_terms(std::llround(nanoseconds))
                                                : ir::Period{seconds};
}

ir::Period implied_tick(InstanceScope& top) {
  std::int64_t divisor = 0;
  top.for_each_instance([&](InstanceScope& scope) {
    const auto add = [&](const ast::Schedule& schedule) {
      for (const std::optional<Expression>& duration : {schedule.period, schedule.offset}) {
        if (!duration || is_in_ticks(*duration) || numeric_part(*duration, {&scope}) == 0) continue;
        const double nanoseconds = nanosecond.periods_in(positive_seconds(*duration, scope));
        if (nanoseconds != std::floor(nanoseconds))
          reject(duration->span, "this is no whole number of nanoseconds", "declare the tick");
        divisor = std::gcd(divisor, std::llround(nanoseconds));
      }
    };
    const std::function<void(const ast::Mode&)> add_mode = [&](const ast::Mode& mode) {
      if (!mode.flows.empty())
        reject(mode.flows.front().span, "a model with a flow must declare its tick", "as in `tick 10 ms;`");
      for (const ast::Task& task : mode.tasks) add(task.schedule);
      std::ranges::for_each(mode.modes, add_mode);
    };
    std::ranges::for_each(scope.syntax().modes, add_mode);
    for (const ast::Variable& variable : scope.syntax().variables) add(variable.schedule);
  });
  return divisor == 0 ? ir::Period{} : in_lowest_terms(divisor);
}

double ticks_within_limit(double limit, const Expression& amount, const LoweringContext& context) {
  if (amount.kind != Expression::Kind::Duration && lower(amount, context.for_constants()).type.is_real())
    require_unit(amount);
  const double ticks = is_in_ticks(amount)
                           ? numeric_part(amount, context)
                           : tick_period(*context.scope, amount.span).periods_in(seconds_of(amount, context));
  if (ticks > limit) reject(amount.span, fmt::format("this is longer than the limit of {:.0e} ticks", limit));
  return ticks;
}

Ticks whole_ticks(const Expression& duration, InstanceScope& scope, std::string_view what) {
  const double ticks = ticks_within_limit(max_ticks_of_a_timer, duration, {&scope});
  if (ticks == std::floor(ticks)) return ticks;
  reject(duration.span, fmt::format("this {} is no multiple of the tick of {} s", what,
                                    tick_period(scope, duration.span).seconds()));
}

Ticks ticks_at_least(const Expression& duration, const LoweringContext& context) {
  require_unit(duration);
  return std::ceil(ticks_within_limit(max_ticks_of_a_timer, duration, context));
}

/// Lowers the operand of `last` or `duration`. Its value is recorded at the start of every tick, whether or
/// not the code that contains it runs.
TypedTerm lower_history_operand(const Expression& call, const LoweringContext& context) {
  if (context.recorder == nullptr) reject(call.span, "this cannot be used where a constant is needed");
  LoweringContext recorded = context.forbidding_draws("in what is remembered");
  recorded.stage = nullptr;
  recorded.entering_leaf = nullptr;
  recorded.is_inside_last = call.tokens.front().text() == "last";
  if (!recorded.is_inside_last && context.stage == nullptr && context.entering_leaf == nullptr)
    recorded.probes = context.prelude();
  recorded.probe_mode = std::max(context.probe_mode, ProbeMode::ObserveOnly);
  TypedTerm term = lower(call.operands.front(), recorded);
  const std::vector<ir::VarId> read = context.pool().variables_read(term.values);
  if (!context.is_check_only &&
      std::ranges::any_of(read, [&](ir::VarId id) { return context.model()[id].role == ir::Role::Scratch; }))
    reject(term.span, "only variables have a past, and this rests on a `let` or a draw",
           "keep the value in a var");
  return term;
}

/// Returns the condition that the enclosing mode has been active for this many ticks, including this one.
ExprId has_run_for(Ticks ticks, const Expression& call, const LoweringContext& context) {
  if (context.dependence != nullptr) context.dependence->on_mode = true;
  if (context.mode == nullptr && !context.is_check_only) reject(call.span, "this can be used only in a mode");
  if (context.is_check_only && context.workspace().instrumentation != nullptr)
    return context.workspace().unknown_condition();
  // A mode that is being entered counts as being in its first tick.
  if (ticks == 0 || context.entering_leaf != nullptr || context.is_check_only)
    return context.pool().boolean(ticks <= 1);
  const auto [age, is_new] = context.mode->age_counters.try_emplace(ticks);
  if (is_new) age->second = add_counter(context.model(), ticks);
  return has_value(context.model(), age->second, ticks);
}

}  // namespace

const ir::Period& tick_period(InstanceScope& scope, const Span& asked_by) {
  LoweringWorkspace& workspace = scope.workspace();
  if (workspace.tick) return *workspace.tick;
  if (workspace.tick_evaluation_depth > 0) reject(asked_by, "the tick is defined in terms of itself");
  const syntax::NestingGuard finding(workspace.tick_evaluation_depth, asked_by);
  return workspace.tick.emplace(workspace.specification.ticks.empty() ? implied_tick(scope.top())
                                                                      : declared_tick(scope.top()));
}

double seconds_of(const Expression& duration, const LoweringContext& context) {
  const double number = numeric_part(duration, context);
  if (is_in_ticks(duration)) return tick_period(*context.scope, duration.span).seconds(number);
  const double unit = *frontends::seconds_per_unit(duration.tokens.front().text());
  // Divide for small units: 35 / 1000 is rounded once, but 35 * 0.001 is rounded twice.
  return unit < 1 ? number / std::round(1 / unit) : number * unit;
}

double ticks_of(const Expression& amount, const LoweringContext& context) {
  return ticks_within_limit(max_ticks_of_a_bound, amount, context);
}

TickSchedule lower_schedule(const ast::Schedule& schedule, InstanceScope& scope) {
  TickSchedule result;
  if (schedule.period) result.period = whole_ticks(*schedule.period, scope, "period");
  if (result.period == 0) reject(schedule.period->span, "a period cannot be 0");
  if (schedule.offset) result.offset = whole_ticks(*schedule.offset, scope, "offset");
  if (result.offset >= result.period) reject(schedule.offset->span, "an offset must be less than the period");
  return result;
}

ExprId current_time(const LoweringContext& context, const Span& span) {
  ir::ExprPool& pool = context.pool();
  const ir::Period& tick = tick_period(*context.scope, span);
  ExprId ticks = context.recorder->ticks();
  // Inside a differential equation, time advances continuously from the start of the tick.
  if (context.stage != nullptr)
    ticks = pool.binary(BinaryOp::Add, pool.binary(BinaryOp::Subtract, ticks, pool.real(1)),
                        context.stage->tick_fraction);
  return pool.binary(BinaryOp::Divide, pool.binary(BinaryOp::Multiply, ticks, pool.real(tick.numerator)),
                     pool.real(tick.denominator));
}

TypedTerm lower_last(const Expression& call, const LoweringContext& context) {
  TypedTerm term = lower_history_operand(call, context);
  if (context.dependence != nullptr) context.dependence->on_period = true;
  const double periods = call.operands.size() == 2 ? evaluate(call.operands.back(), int_type, context) : 1;
  if (periods < 0) reject(call.operands.back().span, "a number of periods cannot be negative");
  const double ticks = periods * context.period;
  context.workspace().check_variable_limit(ticks * term.type.size(), call.span);
  for (ExprId& value : term.values)
    value = context.recorder->past(value, static_cast<std::uint32_t>(ticks), call.span);
  return term;
}

TypedTerm lower_duration(const Expression& call, const LoweringContext& context) {
  const ExprId condition = convert(context.pool(), lower_history_operand(call, context), bool_type).id();
  const ExprId before =
      context.recorder->has_held(condition, ticks_at_least(call.operands.back(), context), call.span);
  return {bool_type, {context.pool().both(condition, before)}};
}

TypedTerm lower_after(const Expression& call, const LoweringContext& context) {
  return {bool_type, {has_run_for(ticks_at_least(call.operands.front(), context), call, context)}};
}

TypedTerm lower_first(const Expression& call, const LoweringContext& context) {
  return {bool_type, {context.pool().negation(has_run_for(2, call, context))}};
}

}  // namespace assay::req
