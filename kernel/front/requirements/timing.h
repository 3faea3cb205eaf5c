#pragma once

#include "kernel/front/requirements/expressions.h"

/// Determines the tick, converts durations to ticks, and lowers the built-in functions of time. Each function
/// throws InputError.
namespace assay::requirements {

/// Returns the declared tick. The default is the greatest common divisor of all periods and offsets, or 1 s.
const ir::Period& tick_of(Scope& scope, const Span& asked_by);

double seconds_of(const ast::Expression& duration, const Place& place);
/// Converts the bound of a property to ticks. The result may have a fraction, and is limited to what a run
/// can reach. An amount without a unit is already in ticks.
double ticks_of(const ast::Expression& amount, const Place& place);

struct Schedule {
  Ticks period = 1;
  Ticks offset = 0;
};
Schedule lower_schedule(const ast::Schedule& schedule, Scope& scope);

ir::ExprId time_at(const Place& place, const Span& span);

// These lower calls of `last`, `duration`, `after` and `first`.
Term lower_last(const ast::Expression& call, const Place& place);
Term lower_duration(const ast::Expression& call, const Place& place);
Term lower_after(const ast::Expression& call, const Place& place);
Term lower_first(const ast::Expression& call, const Place& place);

}  // namespace assay::requirements
