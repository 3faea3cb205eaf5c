#pragma once

#include "kernel/smt/reals.h"

namespace assay::smt {

/// A double: a finite real, an infinity or NaN.
struct Float {
  z3::expr value;  ///< It means nothing unless the number is finite.
  z3::expr is_special;
  // Most special values are just faults. These two reach Z3 only where one may become finite again.
  z3::expr is_nan;
  z3::expr is_minus;  ///< Of an infinity.

  static Float finite(const z3::expr& value);
};

/// The operators on reals, with what IEEE 754 and our elementary functions say of infinities and NaN. Exact
/// reals have those too, but do not overflow.
class FloatOperators {
 public:
  explicit FloatOperators(Reals& reals) : reals_(reals), session_(reals.session()) {}

  Float constant(ir::Value value);
  /// The operator must yield a real, and cannot fail.
  Float apply(ir::UnaryOp op, const Float& a);
  Float apply(ir::BinaryOp op, const Float& a, const Float& b);
  z3::expr compare(ir::BinaryOp op, const Float& a, const Float& b);

 private:
  Float sum(ir::BinaryOp op, const Float& a, const Float& b);
  Float product(const Float& a, const Float& b);
  Float quotient(const Float& a, const Float& b);
  Float power(const Float& a, const Float& b);
  z3::expr is_less(const Float& a, const Float& b);
  /// Of a finite number.
  z3::expr is_related(ir::BinaryOp op, const z3::expr& a, const z3::expr& b);
  z3::expr is_zero(const Float& a);
  z3::expr is_negative(const Float& a);
  z3::expr no() const { return session_.context().bool_val(false); }

  Reals& reals_;
  Session& session_;
};

Float choose(const z3::expr& condition, const Float& yes, const Float& no);

}  // namespace assay::smt
