#include "kernel/ir/range.h"

#include <algorithm>

#include "kernel/ir/trigonometry.h"
#include "kernel/support/errors.h"

// Floating-point rounding is monotone. So applying an operation to the endpoints of ranges gives exact bounds
// on its rounded results, and no outward rounding is needed.

namespace assay::ir {
namespace {

Range boolean_range(bool always, bool never) { return {always ? 1.0 : 0.0, never ? 0.0 : 1.0}; }

/// An int result outside 32 bits makes the evaluation fail, so it is not part of the range.
Range clamp_to_type(Type type, Range range, bool operand_may_fail) {
  range.may_fail = range.may_fail || operand_may_fail;
  if (type == Type::Real && !range.is_finite()) return {.may_fail = range.may_fail};
  if (type != Type::Int || Range::of(type).contains(range)) return range;
  return {std::clamp(range.low, min_int, max_int), std::clamp(range.high, min_int, max_int), true};
}

template <class Function>
Range over_corners(const Range& a, const Range& b, Function f) {
  const auto [low, high] =
      std::minmax({f(a.low, b.low), f(a.low, b.high), f(a.high, b.low), f(a.high, b.high)});
  return {low, high};
}

Range range_of_power(Type result, const Range& base, const Range& exponent) {
  if (exponent.is_point() && exponent.low == 2) {
    return {0, std::max(base.low * base.low, base.high * base.high)};
  }
  if (base.low < 0 || (exponent.low < 0 && (base.low == 0 || result == Type::Int))) return {};
  const Range corners = over_corners(base, exponent, elementary::power<double>);
  if (result == Type::Int) return corners;
  return {0, corners.high * (1 + 1e-12) + 1e-300};  // elementary::power is not monotone in its last bit.
}

Range range_of_finite(UnaryOp op, const Range& a) {
  switch (op) {
    case UnaryOp::Not: return {1 - a.high, 1 - a.low};
    case UnaryOp::CheckInBounds:
    case UnaryOp::CheckPastDefined: return {1, 1, a.low == 0};
    case UnaryOp::Negate: return {-a.high, -a.low};
    case UnaryOp::ToReal: return a;
    case UnaryOp::Floor: return {std::floor(a.low), std::floor(a.high)};
    case UnaryOp::Ceil: return {std::ceil(a.low), std::ceil(a.high)};
    case UnaryOp::Round: return {elementary::round_half_up(a.low), elementary::round_half_up(a.high)};
    case UnaryOp::Log:
      if (a.low <= 0) return {};
      return {elementary::logarithm(a.low) - 1e-12, elementary::logarithm(a.high) + 1e-12};
    case UnaryOp::Abs: return {std::max({0.0, a.low, -a.high}), a.max_magnitude()};
    case UnaryOp::Exp: return {0, elementary::exponential(a.high) * (1 + 1e-12) + 1e-300};
    case UnaryOp::Sqrt: return a.low < 0 ? Range{} : Range{std::sqrt(a.low), std::sqrt(a.high)};
    case UnaryOp::Sin:
    case UnaryOp::Cos: return a.max_magnitude() <= elementary::max_angle ? Range{-1, 1} : Range{};
    case UnaryOp::Tan: return {};
    case UnaryOp::Atan: return {-std::numbers::pi / 2, std::numbers::pi / 2};
    case UnaryOp::ToSingle: return {elementary::single(a.low), elementary::single(a.high)};
    case UnaryOp::CheckFinite: return a;
  }
  unreachable();
}

Range range_of_finite(BinaryOp op, Type result, const Range& a, const Range& b) {
  const bool same = a.is_point() && b.is_point() && a.low == b.low;
  const bool apart = a.high < b.low || b.high < a.low;
  switch (op) {
    case BinaryOp::Add: return {a.low + b.low, a.high + b.high};
    case BinaryOp::Subtract: return {a.low - b.high, a.high - b.low};
    case BinaryOp::Multiply: return over_corners(a, b, [](Value x, Value y) { return x * y; });
    case BinaryOp::Divide:
      return b.contains(0) ? Range{} : over_corners(a, b, [](Value x, Value y) { return x / y; });
    case BinaryOp::Modulo: return {0, std::max(b.high - 1, 0.0), b.low <= 0};
    case BinaryOp::Quotient:
      return b.contains(0) ? Range{-a.max_magnitude(), a.max_magnitude(), true}
                           : over_corners(a, b, elementary::quotient<double>);
    case BinaryOp::Remainder: {
      const Value most = std::max(b.max_magnitude() - 1, 0.0);
      return {std::clamp(a.low, -most, 0.0), std::clamp(a.high, 0.0, most), b.contains(0)};
    }
    case BinaryOp::CheckIndex: {
      const Value last = std::max(b.high - 1, 0.0);
      return {std::clamp(a.low, 0.0, last), std::clamp(a.high, 0.0, last), a.low < 0 || a.high >= b.low};
    }
    case BinaryOp::BitAnd:
      if (a.low < 0 && b.low < 0) return Range::of(result);
      return {0, std::min(a.low < 0 ? max_int : a.high, b.low < 0 ? max_int : b.high)};
    case BinaryOp::BitOr:
    case BinaryOp::BitXor:
      return a.low < 0 || b.low < 0 ? Range::of(result) : Range{0, std::min(a.high + b.high, max_int)};
    case BinaryOp::Mix: return {0, max_int};
    case BinaryOp::Atan2: return {-std::numbers::pi, std::numbers::pi};
    case BinaryOp::Power: return range_of_power(result, a, b);
    case BinaryOp::Min:
    case BinaryOp::And: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case BinaryOp::Max:
    case BinaryOp::Or: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case BinaryOp::Less: return boolean_range(a.high < b.low, b.high <= a.low);
    case BinaryOp::LessEqual: return boolean_range(a.high <= b.low, b.high < a.low);
    case BinaryOp::Equal: return boolean_range(same, apart);
    case BinaryOp::NotEqual: return boolean_range(apart, same);
  }
  unreachable();
}

}  // namespace

Range Range::of(Type type) {
  switch (type) {
    case Type::Bool: return {0, 1};
    case Type::Int: return {min_int, max_int};
    case Type::Real: return {};
  }
  unreachable();
}

Range Range::exactly(Value value) { return std::isfinite(value) ? Range{value, value} : Range{}; }

Range range_of(UnaryOp op, Type result, const Range& operand) {
  if (op == UnaryOp::CheckFinite && !operand.is_finite()) return {-max_real, max_real, true};
  return clamp_to_type(result, operand.is_finite() ? range_of_finite(op, operand) : Range{},
                       operand.may_fail);
}

Range range_of(BinaryOp op, Type result, const Range& lhs, const Range& rhs) {
  const bool skips_rhs = (op == BinaryOp::And && lhs.high == 0) || (op == BinaryOp::Or && lhs.low == 1);
  if (skips_rhs) return lhs;
  const bool finite = lhs.is_finite() && rhs.is_finite();
  return clamp_to_type(result, finite ? range_of_finite(op, result, lhs, rhs) : Range::of(result),
                       lhs.may_fail || rhs.may_fail);
}

Range range_of_select(const Range& condition, const Range& yes, const Range& no) {
  const Range& a = condition.high == 0 ? no : yes;
  const Range& b = condition.low == 1 ? yes : no;
  return {std::min(a.low, b.low), std::max(a.high, b.high), condition.may_fail || a.may_fail || b.may_fail};
}

}  // namespace assay::ir
