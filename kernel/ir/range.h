#pragma once

#include <algorithm>
#include <cmath>

#include "kernel/ir/operators.h"

/// The interval domain: for each operator, the range of its result given the ranges of its operands.
namespace assay::ir {

/// Static bounds on the value of an expression, and whether its evaluation may fail. A real whose range has
/// an infinite end may also be NaN.
struct Range {
  Value low = -infinity;
  Value high = infinity;
  bool may_fail = false;

  static Range of(Type type);
  static Range exactly(Value value);

  bool is_finite() const { return std::isfinite(low) && std::isfinite(high); }
  bool is_point() const { return low == high; }
  Value max_magnitude() const { return std::max(-low, high); }
  bool contains(Value value) const { return low <= value && value <= high; }
  bool contains(const Range& other) const { return low <= other.low && other.high <= high; }
};

Range range_of(UnaryOp op, Type result, const Range& operand);
Range range_of(BinaryOp op, Type result, const Range& lhs, const Range& rhs);
Range range_of_select(const Range& condition, const Range& yes, const Range& no);

}  // namespace assay::ir
