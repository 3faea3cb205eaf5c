#pragma once

#include <gmpxx.h>
#include <z3++.h>

#include <limits>

#include "kernel/ir/operators.h"

namespace assay::smt {

/// A format of IEEE 754, in exact rationals. Here its numbers go on past `largest`, so that every real has a
/// nearest one. An operation overflows just if that one is past `largest`.
struct BinaryFormat {
  int precision;       ///< In bits.
  int least_exponent;  ///< Of the smallest subnormal number.
  ir::Value largest;

  /// From the largest number that is not above `size` to the next. `size` is not negative, here and below.
  mpq_class spacing(const mpq_class& size) const;
  mpq_class round_down(const mpq_class& size) const;
  /// Whether a tie between this number and a neighbour goes to it.
  bool is_even(const mpq_class& size) const;

  mpq_class nearest(const mpq_class& real) const;
};

inline constexpr BinaryFormat binary64{53, -1074, ir::max_real};
inline constexpr BinaryFormat binary32{24, -149, std::numeric_limits<float>::max()};

mpq_class power_of_two(int exponent);
/// The nearest, or an infinity.
ir::Value to_double(const mpq_class& real);
z3::expr numeral(z3::context& context, const mpq_class& real);

}  // namespace assay::smt
