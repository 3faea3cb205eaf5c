// Each operator returns the four terms of a FloatTerm, in this order: the finite value, whether the result is
// special (an infinity or NaN), whether it is NaN, and whether an infinite result is negative.

#include "kernel/smt/special_values.h"

#include <algorithm>

#include "kernel/ir/trigonometry.h"
#include "kernel/support/errors.h"

namespace assay::smt {
namespace {

using ir::BinaryOp;
using ir::UnaryOp;

/// The largest double whose exponential does not overflow.
constexpr double largest_logarithm = 0x1.62e42fefa39efp9;

}  // namespace

FloatTerm FloatTerm::finite(const z3::expr& value) {
  const z3::expr no = value.ctx().bool_val(false);
  return {value, no, no, no};
}

FloatTerm if_then_else(const z3::expr& condition, const FloatTerm& yes, const FloatTerm& no) {
  return {if_then_else(condition, yes.value, no.value),
          if_then_else(condition, yes.is_special, no.is_special),
          if_then_else(condition, yes.is_nan, no.is_nan),
          if_then_else(condition, yes.is_sign_negative, no.is_sign_negative)};
}

FloatTerm FloatOperators::constant(ir::Value value) {
  if (std::isfinite(value)) return FloatTerm::finite(reals_.constant(value));
  z3::context& context = session_.context();
  return {reals_.constant(0), context.bool_val(true), context.bool_val(std::isnan(value)),
          context.bool_val(value < 0)};
}

FloatTerm FloatOperators::apply(UnaryOp op, const FloatTerm& a) {
  if (op == UnaryOp::Negate)
    return {reals_.negated(a.value), a.is_special, a.is_nan, negation(a.is_sign_negative)};
  if (op == UnaryOp::Abs) return {reals_.absolute(a.value), a.is_special, a.is_nan, false_term()};
  if (op == UnaryOp::ToSingle) {
    const z3::expr value = reals_.to_single(a.value);
    return {value, either(a.is_special, reals_.overflows(value, binary32)), a.is_nan, is_negative(a)};
  }
  const z3::expr value = reals_.apply(op, {a.value});
  switch (op) {
    case UnaryOp::Sqrt:
      return {value, either(a.is_special, is_negative(a)), either(a.is_nan, is_negative(a)), false_term()};
    case UnaryOp::Log:
      return {value, either(a.is_special, compare_finite(BinaryOp::LessEqual, a.value, reals_.constant(0))),
              either(a.is_nan, is_negative(a)), negation(a.is_special)};
    case UnaryOp::Exp: {
      const z3::expr overflows =
          session_.uses_floating_point()
              ? compare_finite(BinaryOp::Less, reals_.constant(largest_logarithm), a.value)
              : false_term();
      return {if_then_else(a.is_special, reals_.constant(0), value),
              either(a.is_nan, if_then_else(a.is_special, negation(a.is_sign_negative), overflows)), a.is_nan,
              false_term()};
    }
    case UnaryOp::Atan: {
      const double limit = elementary::arctangent(ir::infinity);
      return {if_then_else(a.is_special,
                           if_then_else(a.is_sign_negative, reals_.constant(-limit), reals_.constant(limit)),
                           value),
              a.is_nan, a.is_nan, false_term()};
    }
    case UnaryOp::Sin:
    case UnaryOp::Cos:
    case UnaryOp::Tan: {
      const z3::expr is_nan =
          either(a.is_special, session_.uses_floating_point()
                                   ? reals_.magnitude_exceeds(a.value, elementary::max_angle)
                                   : false_term());
      return {value, is_nan, is_nan, false_term()};
    }
    default: unreachable();
  }
}

FloatTerm FloatOperators::apply(BinaryOp op, const FloatTerm& a, const FloatTerm& b) {
  const bool are_finite = a.is_special.is_false() && b.is_special.is_false();
  switch (op) {
    case BinaryOp::Add:
    case BinaryOp::Subtract: return sum(op, a, b);
    case BinaryOp::Multiply: return product(a, b);
    case BinaryOp::Divide: return quotient(a, b);
    case BinaryOp::Power: return power(a, b);
    case BinaryOp::Atan2: return FloatTerm::finite(reals_.apply(op, {a.value, b.value}));
    case BinaryOp::Min:
      return are_finite ? FloatTerm::finite(reals_.minimum(a.value, b.value))
                        : if_then_else(either(is_less(b, a), b.is_nan), b, a);
    case BinaryOp::Max:
      return are_finite ? FloatTerm::finite(reals_.maximum(a.value, b.value))
                        : if_then_else(either(is_less(a, b), b.is_nan), b, a);
    default: unreachable();
  }
}

FloatTerm FloatOperators::sum(BinaryOp op, const FloatTerm& a, const FloatTerm& b) {
  const FloatTerm result = FloatTerm::finite(reals_.compute(op, a.value, b.value));
  const z3::expr adds_minus = op == BinaryOp::Add ? b.is_sign_negative : negation(b.is_sign_negative);
  const z3::expr cancels =
      both(both(a.is_special, b.is_special), exclusive_or(a.is_sign_negative, adds_minus));
  return {result.value, either(either(a.is_special, b.is_special), reals_.overflows(result.value, binary64)),
          either(either(a.is_nan, b.is_nan), cancels),
          if_then_else(a.is_special, a.is_sign_negative,
                       if_then_else(b.is_special, adds_minus, is_negative(result)))};
}

FloatTerm FloatOperators::product(const FloatTerm& a, const FloatTerm& b) {
  const z3::expr value = reals_.compute(BinaryOp::Multiply, a.value, b.value);
  const z3::expr has_special = either(a.is_special, b.is_special);
  return {value, either(has_special, reals_.overflows(value, binary64)),
          either(either(a.is_nan, b.is_nan), both(has_special, either(is_zero(a), is_zero(b)))),
          exclusive_or(is_negative(a), is_negative(b))};
}

FloatTerm FloatOperators::quotient(const FloatTerm& a, const FloatTerm& b) {
  const z3::expr value = reals_.compute(BinaryOp::Divide, a.value, b.value);
  const z3::expr is_too_large =
      both(negation(b.is_special), either(is_zero(b), reals_.overflows(value, binary64)));
  const z3::expr is_indeterminate = either(both(a.is_special, b.is_special), both(is_zero(a), is_zero(b)));
  // The terms do not distinguish 0 from -0, so the sign of x / 0 is unconstrained.
  const z3::expr is_minus =
      if_then_else(is_zero(b), session_.fresh_bool(), exclusive_or(is_negative(a), is_negative(b)));
  return {if_then_else(b.is_special, reals_.constant(0), value),
          either(either(a.is_special, b.is_nan), is_too_large),
          either(either(a.is_nan, b.is_nan), is_indeterminate), is_minus};
}

/// Where the result may be a special value, it is over-approximated by leaving it unconstrained.
FloatTerm FloatOperators::power(const FloatTerm& a, const FloatTerm& b) {
  const ir::Range exponent = b.is_special.is_false() ? reals_.bounds_of(b.value).range : ir::Range{};
  if (exponent.is_point() && exponent.low == 0) return constant(1);
  if (exponent.is_point() && exponent.low == 2) return product(a, a);
  const bool is_whole = exponent.is_point() && std::floor(exponent.low) == exponent.low;
  const z3::expr size = reals_.absolute(a.value);
  z3::expr may_be_special =
      either(is_whole ? false_term() : is_negative(a), both(is_zero(a), is_negative(b)));
  if (session_.uses_floating_point()) {
    const double safe = std::exp2(1000 / std::max({exponent.high, -exponent.low, 1.0}));
    const z3::expr is_large = compare_finite(BinaryOp::Less, reals_.constant(safe), size);
    const z3::expr is_small = compare_finite(BinaryOp::Less, size, reals_.constant(1 / safe));
    rebind(may_be_special, either(may_be_special, if_then_else(is_negative(b), is_small, is_large)));
  }
  FloatTerm ordinary = FloatTerm::finite(reals_.apply(BinaryOp::Power, {a.value, b.value}));
  const z3::expr has_special = either(a.is_special, b.is_special);
  if (has_special.is_false() && may_be_special.is_false()) return ordinary;
  const z3::expr is_special = both(either(has_special, may_be_special), session_.fresh_bool());
  // A special operand can give 0 or 1.
  const z3::expr limit = if_then_else(session_.fresh_bool(), reals_.constant(0), reals_.constant(1));
  return {if_then_else(has_special, limit, ordinary.value), is_special,
          both(is_special, session_.fresh_bool()), session_.fresh_bool()};
}

z3::expr FloatOperators::compare(BinaryOp op, const FloatTerm& a, const FloatTerm& b) {
  const z3::expr has_special = either(a.is_special, b.is_special);
  if (has_special.is_false()) return compare_finite(op, a.value, b.value);
  const z3::expr are_numbers = negation(either(a.is_nan, b.is_nan));
  if (op == BinaryOp::Less) return is_less(a, b);
  if (op == BinaryOp::LessEqual) return both(are_numbers, negation(is_less(b, a)));
  const z3::expr are_equal = both(are_numbers, negation(either(is_less(a, b), is_less(b, a))));
  return op == BinaryOp::Equal ? are_equal : negation(are_equal);
}

z3::expr FloatOperators::is_less(const FloatTerm& a, const FloatTerm& b) {
  return both(
      negation(either(a.is_nan, b.is_nan)),
      if_then_else(a.is_special, both(a.is_sign_negative, negation(both(b.is_special, b.is_sign_negative))),
                   if_then_else(b.is_special, negation(b.is_sign_negative),
                                compare_finite(BinaryOp::Less, a.value, b.value))));
}

/// A comparison that the bounds decide is folded to a constant, so that dead branches are not encoded.
z3::expr FloatOperators::compare_finite(BinaryOp op, const z3::expr& a, const z3::expr& b) {
  const ir::Range x = reals_.bounds_of(a).range;
  const ir::Range truth = range_of(op, ir::Type::Bool, x, reals_.bounds_of(b).range);
  if (truth.is_point()) return session_.context().bool_val(truth.low != 0);
  if (op == BinaryOp::Less || op == BinaryOp::LessEqual) return op == BinaryOp::Less ? a < b : a <= b;
  return op == BinaryOp::Equal ? a == b : a != b;
}

z3::expr FloatOperators::is_zero(const FloatTerm& a) {
  return both(negation(a.is_special), compare_finite(BinaryOp::Equal, a.value, reals_.constant(0)));
}

z3::expr FloatOperators::is_negative(const FloatTerm& a) {
  return if_then_else(a.is_special, a.is_sign_negative,
                      compare_finite(BinaryOp::Less, a.value, reals_.constant(0)));
}

}  // namespace assay::smt
