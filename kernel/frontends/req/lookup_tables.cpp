#include "kernel/frontends/req/lookup_tables.h"

#include <fmt/format.h>

#include <array>

#include "kernel/ir/binary_search.h"
#include "kernel/ir/expr_handle.h"
#include "kernel/support/diagnostic.h"

namespace assay::req {
namespace {

using ir::BinaryOp;
using ir::ExprId;
using ir::ExprPool;

std::vector<double> breakpoints_of(ExprPool& pool, const TypedTerm& term) {
  if (term.type.dimensions.size() != 1 || term.type.size() < 2 || !term.type.is_number())
    reject(term.span, "expected the breakpoints: an array of at least two numbers");
  std::vector<double> points;
  for (const ExprId id : term.values) {
    const std::optional<double> point = pool.constant_value(id);
    if (!point) reject(term.span, "breakpoints must be constant");
    if (!points.empty() && !(*point > points.back()))
      reject(term.span, fmt::format("breakpoints must rise, but {} follows {}", *point, points.back()));
    points.push_back(*point);
  }
  return points;
}

/// Selects the segment's start, slope and value first, so that SIMD lanes evaluate one segment and not all.
ExprId interpolate(ExprPool& pool, ExprId x, std::span<const double> points, std::span<const ExprId> values) {
  std::vector<ExprId> starts;
  std::vector<ExprId> slopes;
  for (std::size_t i = 0; i < points.size(); ++i) {
    starts.push_back(pool.real(points[i]));
    slopes.push_back(i + 1 == points.size()
                         ? pool.real(0)
                         : pool.binary(BinaryOp::Divide,
                                       pool.binary(BinaryOp::Subtract, values[i + 1], values[i]),
                                       pool.real(points[i + 1] - points[i])));
  }
  const ExprId distance =
      pool.binary(BinaryOp::Subtract, x, select_by_binary_search(pool, starts, points, x));
  const ExprId rise =
      pool.binary(BinaryOp::Multiply, distance, select_by_binary_search(pool, slopes, points, x));
  return pool.binary(BinaryOp::Add, select_by_binary_search(pool, values, points, x), rise);
}

}  // namespace

ExprId segment_of(ExprPool& pool, ExprId key, std::span<const double> points) {
  std::vector<ExprId> numbers(points.size());
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = pool.real(static_cast<double>(i));
  return select_by_binary_search(pool, numbers, points, key);
}

ExprId select_element(ExprPool& pool, std::span<const ExprId> values, ExprId index) {
  if (const auto known = pool.constant_value(index)) return values[static_cast<std::size_t>(*known)];
  // Even a single value needs a selection, so that the index is evaluated and its bounds check can fail.
  if (values.size() == 1)
    return select_by_binary_search(pool, std::array{values[0], values[0]}, std::array{0.0, 1.0}, index);
  std::vector<double> starts(values.size());
  for (std::size_t i = 0; i < starts.size(); ++i) starts[i] = static_cast<double>(i);
  return select_by_binary_search(pool, values, starts, index);
}

TypedTerm lower_lookup(ExprPool& pool, const Span& call, std::span<const TypedTerm> arguments,
                       Breakpoints* used_breakpoints) {
  if (arguments.size() != 3 && arguments.size() != 5)
    reject(call, "this takes three or five arguments",
           "write lookup(x, xs, values) or lookup(x, y, xs, ys, values)");
  const std::size_t rank = arguments.size() / 2;
  std::vector<std::vector<double>> points;
  ReqType table = double_type;
  for (const TypedTerm& axis : arguments.subspan(rank, rank)) {
    points.push_back(breakpoints_of(pool, axis));
    table.dimensions.push_back(axis.type.size());
  }
  if (!arguments.back().type.is_array())
    reject(arguments.back().span, fmt::format("expected the values: {}", table.to_string()));
  std::vector<ExprId> values = convert(pool, arguments.back(), table).values;
  for (std::size_t axis = rank; axis-- > 0;) {
    const ir::ExprHandle given{pool, convert_finite(pool, arguments[axis], double_type)};
    const ExprId x = min(max(given, points[axis].front()), points[axis].back()).id;
    if (used_breakpoints != nullptr) (*used_breakpoints)[x].insert(points[axis].begin(), points[axis].end());
    std::vector<ExprId> reduced;
    for (std::span<const ExprId> rest = values; !rest.empty(); rest = rest.subspan(points[axis].size()))
      reduced.push_back(interpolate(pool, x, points[axis], rest.first(points[axis].size())));
    values = std::move(reduced);
  }
  return {double_type, values};
}

}  // namespace assay::req
