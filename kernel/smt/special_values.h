#pragma once

#include "kernel/smt/reals.h"

/// Extends the encoding of finite reals with the infinities and NaN of IEEE 754.
namespace assay::smt {

/// A symbolic double: a finite real, an infinity or NaN.
struct Float {
  z3::expr value;  ///< It is meaningful only if the number is finite.
  z3::expr is_special;
  // Most special values just cause a fault. Z3 sees the next two terms only where a special value can lead to
  // a finite one again.
  z3::expr is_nan;
  z3::expr is_minus;  ///< The sign of an infinity.

  static Float finite(const z3::expr& value);
};

/// The operators on reals, with the rules of IEEE 754 and of our elementary functions for infinities and NaN.
/// Exact reals also have those special values, but they do not overflow.
class FloatOperators {
 public:
  explicit FloatOperators(Reals& reals) : reals_(reals), session_(reals.session()) {}

  Float constant(ir::Value value);
  /// The operator must be one that yields a real and cannot fail.
  Float apply(ir::UnaryOp op, const Float& a);
  Float apply(ir::BinaryOp op, const Float& a, const Float& b);
  z3::expr compare(ir::BinaryOp op, const Float& a, const Float& b);

 private:
  Float sum(ir::BinaryOp op, const Float& a, const Float& b);
  Float product(const Float& a, const Float& b);
  Float quotient(const Float& a, const Float& b);
  Float power(const Float& a, const Float& b);
  z3::expr is_less(const Float& a, const Float& b);
  /// Compares two finite numbers.
  z3::expr is_related(ir::BinaryOp op, const z3::expr& a, const z3::expr& b);
  z3::expr is_zero(const Float& a);
  z3::expr is_negative(const Float& a);
  z3::expr no() const { return session_.context().bool_val(false); }

  Reals& reals_;
  Session& session_;
};

Float choose(const z3::expr& condition, const Float& yes, const Float& no);

}  // namespace assay::smt
