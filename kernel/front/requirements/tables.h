#pragma once

#include <map>
#include <set>

#include "kernel/front/requirements/typing.h"

/// Choosing among values by bisection.
namespace assay::requirements {

/// By the key that is compared with them, which has been cut to their range.
using Breakpoints = std::map<ir::ExprId, std::set<double>>;

/// The number of the last breakpoint that is not above the key, as a real.
ir::ExprId segment_of(ir::ExprPool& pool, ir::ExprId key, std::span<const double> points);

/// The value at an index that has been checked.
ir::ExprId pick(ir::ExprPool& pool, std::span<const ir::ExprId> values, ir::ExprId index);

/// `lookup(x, xs, values)` or `lookup(x, y, xs, ys, values)`: linear between the breakpoints, and level
/// beyond them. Throws InputError.
Term look_up(ir::ExprPool& pool, const Span& call, std::span<const Term> arguments, Breakpoints* noted);

}  // namespace assay::requirements
