#pragma once

#include "kernel/frontends/req/expressions.h"

/// Determines the *tick* (the duration of one step of the model), converts durations to ticks, and lowers the
/// built-in functions of time. Each function throws InputError.
namespace assay::req {

/// Returns the declared tick. The default is the greatest common divisor of all periods and offsets, or 1 s.
const ir::Period& tick_period(InstanceScope& scope, const Span& asked_by);

double seconds_of(const ast::Expression& duration, const LoweringContext& context);
/// Converts the bound of a property to ticks. The result may have a fraction, and is limited to what a run
/// can reach. An amount without a unit is already in ticks.
double ticks_of(const ast::Expression& amount, const LoweringContext& context);

/// A clause such as `every 20 ms offset 5 ms`, in ticks.
struct TickSchedule {
  Ticks period = 1;
  Ticks offset = 0;
};
TickSchedule lower_schedule(const ast::Schedule& schedule, InstanceScope& scope);

ir::ExprId current_time(const LoweringContext& context, const Span& span);

// These lower calls of the built-in functions: `last(x)` is the previous value of x, `duration(c, T)` says
// that c has held for the time T, `after(T)` that the enclosing mode has been active for T, and `first()`
// that this is its first tick.
TypedTerm lower_last(const ast::Expression& call, const LoweringContext& context);
TypedTerm lower_duration(const ast::Expression& call, const LoweringContext& context);
TypedTerm lower_after(const ast::Expression& call, const LoweringContext& context);
TypedTerm lower_first(const ast::Expression& call, const LoweringContext& context);

}  // namespace assay::req
