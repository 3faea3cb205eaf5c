#include "kernel/front/requirements/timing.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "kernel/front/requirements/term_parser.h"
#include "kernel/front/units.h"
#include "kernel/syntax/nesting.h"

namespace assay::requirements {
namespace {

using ast::Expression;
using ir::BinaryOp;
using ir::ExprId;

constexpr ir::Period nanosecond{1, 1e9};
constexpr double max_ticks_of_a_bound = 2e9;
constexpr double max_ticks_of_a_timer = 9e15;  // Below 2^53, so that a double can count ticks exactly.

bool is_in_ticks(const Expression& amount) {
  return amount.kind != Expression::Kind::Duration || amount.marks.front().text() == "ticks";
}

double number_of(const Expression& amount, const Place& place) {
  const double number = evaluate(amount.kind == Expression::Kind::Duration ? amount.operands.front() : amount,
                                 double_type, place);
  if (number < 0) reject(amount.span, fmt::format("a duration cannot be negative, but this is {}", number));
  return number;
}

double positive_seconds(const Expression& duration, Scope& scope) {
  const double seconds = seconds_of(duration, {&scope});
  if (seconds < 1e-9 || seconds > 1e9) reject(duration.span, "a period must be from 1e-9 to 1e9 s");
  return seconds;
}

ir::Period in_lowest_terms(std::int64_t nanoseconds) {
  const std::int64_t common = std::gcd(nanoseconds, std::int64_t{1'000'000'000});
  const std::int64_t numerator = nanoseconds / common;
  return {static_cast<double>(numerator), 1e9 / static_cast<double>(common)};
}

ir::Period declared_tick(Scope& top) {
  const std::vector<Expression>& ticks = top.workspace().specification.ticks;
  const double seconds = positive_seconds(ticks.front(), top);
  for (const Expression& other : ticks) {
    if (ir::Period{seconds}.count_in(positive_seconds(other, top)) != 1)
      reject(other.span, fmt::format("another tick is declared at {}", locate(ticks.front().span)));
  }
  const double nanoseconds = nanosecond.count_in(seconds);
  return nanoseconds == std::floor(nanoseconds) ? in_lowest_terms(std::llround(nanoseconds))
                                                : ir::Period{seconds};
}

ir::Period implied_tick(Scope& top) {
  std::int64_t divisor = 0;
  top.for_each_instance([&](Scope& scope) {
    const auto add = [&](const ast::Schedule& schedule) {
      for (const std::optional<Expression>& duration : {schedule.period, schedule.offset}) {
        if (!duration || is_in_ticks(*duration) || number_of(*duration, {&scope}) == 0) continue;
        const double nanoseconds = nanosecond.count_in(positive_seconds(*duration, scope));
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

double ticks_up_to(double limit, const Expression& amount, const Place& place) {
  if (amount.kind != Expression::Kind::Duration && lower(amount, place.for_constants()).type.is_real())
    require_unit(amount);
  const double ticks = is_in_ticks(amount)
                           ? number_of(amount, place)
                           : tick_of(*place.scope, amount.span).count_in(seconds_of(amount, place));
  if (ticks > limit) reject(amount.span, fmt::format("this is longer than the limit of {:.0e} ticks", limit));
  return ticks;
}

Ticks whole_ticks(const Expression& duration, Scope& scope, std::string_view what) {
  const double ticks = ticks_up_to(max_ticks_of_a_timer, duration, {&scope});
  if (ticks == std::floor(ticks)) return ticks;
  reject(duration.span, fmt::format("this {} is no multiple of the tick of {} s", what,
                                    tick_of(scope, duration.span).seconds()));
}

Ticks ticks_at_least(const Expression& duration, const Place& place) {
  require_unit(duration);
  return std::ceil(ticks_up_to(max_ticks_of_a_timer, duration, place));
}

/// Lowers the operand of `last` or `duration`. Its value is recorded at the start of every tick, whether or
/// not the code that contains it runs.
Term lower_recorded(const Expression& call, const Place& place) {
  if (place.recorder == nullptr) reject(call.span, "this cannot be used where a constant is needed");
  Place recorded = place.forbidding_draws("in what is remembered");
  recorded.stage = nullptr;
  recorded.destination = nullptr;
  recorded.is_recalled = call.marks.front().text() == "last";
  if (!recorded.is_recalled && place.stage == nullptr && place.destination == nullptr)
    recorded.probes = place.ahead();
  recorded.probing = std::max(place.probing, Probing::Watching);
  Term term = lower(call.operands.front(), recorded);
  const std::vector<ir::VarId> read = place.pool().variables_read(term.values);
  if (!place.is_trial &&
      std::ranges::any_of(read, [&](ir::VarId id) { return place.model()[id].role == ir::Role::Scratch; }))
    reject(term.span, "only variables have a past, and this rests on a `let` or a draw",
           "keep the value in a var");
  return term;
}

/// Returns the condition that the enclosing mode has been active for this many ticks, including this one.
ExprId has_run_for(Ticks ticks, const Expression& call, const Place& place) {
  if (place.reliance != nullptr) place.reliance->on_mode = true;
  if (place.mode == nullptr && !place.is_trial) reject(call.span, "this can be used only in a mode");
  if (place.is_trial && place.workspace().survey != nullptr) return place.workspace().anything();
  if (ticks == 0 || place.destination != nullptr || place.is_trial) return place.pool().boolean(ticks <= 1);
  const auto [age, is_new] = place.mode->ages.try_emplace(ticks);
  if (is_new) age->second = add_counter(place.model(), ticks);
  return has_value(place.model(), age->second, ticks);
}

}  // namespace

const ir::Period& tick_of(Scope& scope, const Span& asked_by) {
  Workspace& workspace = scope.workspace();
  if (workspace.tick) return *workspace.tick;
  if (workspace.is_finding_tick > 0) reject(asked_by, "the tick is defined in terms of itself");
  const syntax::Nesting finding(workspace.is_finding_tick, asked_by);
  return workspace.tick.emplace(workspace.specification.ticks.empty() ? implied_tick(scope.top())
                                                                      : declared_tick(scope.top()));
}

double seconds_of(const Expression& duration, const Place& place) {
  const double number = number_of(duration, place);
  if (is_in_ticks(duration)) return tick_of(*place.scope, duration.span).seconds(number);
  const double unit = *front::seconds_in(duration.marks.front().text());
  // Divide for small units: 35 / 1000 is rounded once, but 35 * 0.001 is rounded twice.
  return unit < 1 ? number / std::round(1 / unit) : number * unit;
}

double ticks_of(const Expression& amount, const Place& place) {
  return ticks_up_to(max_ticks_of_a_bound, amount, place);
}

Schedule lower_schedule(const ast::Schedule& schedule, Scope& scope) {
  Schedule result;
  if (schedule.period) result.period = whole_ticks(*schedule.period, scope, "period");
  if (result.period == 0) reject(schedule.period->span, "a period cannot be 0");
  if (schedule.offset) result.offset = whole_ticks(*schedule.offset, scope, "offset");
  if (result.offset >= result.period) reject(schedule.offset->span, "an offset must be less than the period");
  return result;
}

ExprId time_at(const Place& place, const Span& span) {
  ir::ExprPool& pool = place.pool();
  const ir::Period& tick = tick_of(*place.scope, span);
  ExprId ticks = place.recorder->ticks();
  if (place.stage != nullptr)
    ticks = pool.binary(BinaryOp::Add, pool.binary(BinaryOp::Subtract, ticks, pool.real(1)),
                        place.stage->share_of_tick);
  return pool.binary(BinaryOp::Divide, pool.binary(BinaryOp::Multiply, ticks, pool.real(tick.numerator)),
                     pool.real(tick.denominator));
}

Term lower_last(const Expression& call, const Place& place) {
  Term term = lower_recorded(call, place);
  if (place.reliance != nullptr) place.reliance->on_period = true;
  const double periods = call.operands.size() == 2 ? evaluate(call.operands.back(), int_type, place) : 1;
  if (periods < 0) reject(call.operands.back().span, "a number of periods cannot be negative");
  const double ticks = periods * place.period;
  place.workspace().reserve_variables(ticks * term.type.size(), call.span);
  for (ExprId& value : term.values)
    value = place.recorder->past(value, static_cast<std::uint32_t>(ticks), call.span);
  return term;
}

Term lower_duration(const Expression& call, const Place& place) {
  const ExprId condition = convert(place.pool(), lower_recorded(call, place), bool_type).id();
  const ExprId before =
      place.recorder->has_held(condition, ticks_at_least(call.operands.back(), place), call.span);
  return {bool_type, {place.pool().both(condition, before)}};
}

Term lower_after(const Expression& call, const Place& place) {
  return {bool_type, {has_run_for(ticks_at_least(call.operands.front(), place), call, place)}};
}

Term lower_first(const Expression& call, const Place& place) {
  return {bool_type, {place.pool().negation(has_run_for(2, call, place))}};
}

}  // namespace assay::requirements
