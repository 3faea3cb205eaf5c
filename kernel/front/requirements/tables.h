#pragma once

#include "kernel/front/requirements/typing.h"

/// Choosing among values by bisection.
namespace assay::requirements {

/// The value at an index that has been checked.
ir::ExprId pick(ir::ExprPool& pool, std::span<const ir::ExprId> values, ir::ExprId index);

/// `lookup(x, xs, values)` or `lookup(x, y, xs, ys, values)`: linear between the breakpoints, and level
/// beyond them. Throws InputError.
Term look_up(ir::ExprPool& pool, const Span& call, std::span<const Term> arguments);

}  // namespace assay::requirements
