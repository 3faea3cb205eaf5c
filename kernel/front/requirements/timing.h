#pragma once

#include "kernel/front/requirements/expressions.h"

/// The tick, durations, and the functions that speak of time. Each throws InputError.
namespace assay::requirements {

/// The declared one, or else the greatest common divisor of all periods, or else a second.
const ir::Period& tick_of(Scope& scope, const Span& asked_by);

double seconds_of(const ast::Expression& duration, const Place& place);
/// For the bound of a property, which a run must be able to reach. It need not be whole. An amount with no
/// unit is in ticks.
double ticks_of(const ast::Expression& amount, const Place& place);

struct Schedule {
  Ticks period = 1;
  Ticks offset = 0;
};
Schedule lower_schedule(const ast::Schedule& schedule, Scope& scope);

ir::ExprId time_at(const Place& place, const Span& span);

// Each is given the whole call.
Term lower_last(const ast::Expression& call, const Place& place);
Term lower_duration(const ast::Expression& call, const Place& place);
Term lower_after(const ast::Expression& call, const Place& place);
Term lower_first(const ast::Expression& call, const Place& place);

}  // namespace assay::requirements
