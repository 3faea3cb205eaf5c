#pragma once

#include <map>
#include <set>

#include "kernel/frontends/req/typing.h"

/// Lookup tables and dynamic array indexing. Both are lowered to a binary search made of conditional
/// expressions.
namespace assay::req {

/// The *breakpoints* of a table are the values of x at which it has entries, and its *key* is the expression
/// that is looked up. This maps the key of each table, after it has been clamped to the table's range, to the
/// breakpoints.
using Breakpoints = std::map<ir::ExprId, std::set<double>>;

/// Returns the index of the last breakpoint that is not above the key, as a real.
ir::ExprId segment_of(ir::ExprPool& pool, ir::ExprId key, std::span<const double> points);

/// Returns values[index]. The index expression must already include its bounds check.
ir::ExprId select_element(ir::ExprPool& pool, std::span<const ir::ExprId> values, ir::ExprId index);

/// Lowers `lookup(x, xs, values)` or `lookup(x, y, xs, ys, values)`. The result is interpolated linearly
/// between the breakpoints, and is constant beyond them. Throws InputError.
TypedTerm lower_lookup(ir::ExprPool& pool, const Span& call, std::span<const TypedTerm> arguments,
                       Breakpoints* used_breakpoints);

}  // namespace assay::req
