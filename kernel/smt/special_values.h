#pragma once

#include "kernel/smt/real_encoder.h"

/// Extends the encoding of finite reals with the infinities and NaN of IEEE 754, the *special values*.
namespace assay::smt {

/// A symbolic double: a finite real, an infinity or NaN.
struct FloatTerm {
  z3::expr value;       ///< It is meaningful only if the number is finite.
  z3::expr is_special;  ///< The condition that the number is an infinity or NaN.
  // Most special values just cause a fault (a run-time error of the model). Z3 sees the next two terms only
  // where a special value can lead to a finite one again.
  z3::expr is_nan;
  z3::expr is_sign_negative;  ///< The sign of an infinity.

  static FloatTerm finite(const z3::expr& value);
};

/// The operators on reals, with the rules of IEEE 754 and of our elementary functions for infinities and NaN.
/// Exact reals also have those special values, but they do not overflow.
class FloatOperators {
 public:
  explicit FloatOperators(RealEncoder& reals) : reals_(reals), session_(reals.session()) {}

  FloatTerm constant(ir::Value value);
  /// The operator must be one that yields a real and cannot fail.
  FloatTerm apply(ir::UnaryOp op, const FloatTerm& a);
  FloatTerm apply(ir::BinaryOp op, const FloatTerm& a, const FloatTerm& b);
  z3::expr compare(ir::BinaryOp op, const FloatTerm& a, const FloatTerm& b);

 private:
  FloatTerm sum(ir::BinaryOp op, const FloatTerm& a, const FloatTerm& b);
  FloatTerm product(const FloatTerm& a, const FloatTerm& b);
  FloatTerm quotient(const FloatTerm& a, const FloatTerm& b);
  FloatTerm power(const FloatTerm& a, const FloatTerm& b);
  z3::expr is_less(const FloatTerm& a, const FloatTerm& b);
  /// Compares two finite numbers.
  z3::expr compare_finite(ir::BinaryOp op, const z3::expr& a, const z3::expr& b);
  z3::expr is_zero(const FloatTerm& a);
  z3::expr is_negative(const FloatTerm& a);
  z3::expr false_term() const { return session_.context().bool_val(false); }

  RealEncoder& reals_;
  Z3Session& session_;
};

FloatTerm if_then_else(const z3::expr& condition, const FloatTerm& yes, const FloatTerm& no);

}  // namespace assay::smt
