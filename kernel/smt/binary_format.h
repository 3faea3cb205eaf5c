#pragma once

#include <gmpxx.h>
#include <z3++.h>

#include <limits>

#include "kernel/ir/operators.h"

/// IEEE 754 binary formats and round-to-nearest-even, in exact rational arithmetic.
namespace assay::smt {

/// A binary floating-point format whose exponent has no upper limit, so that every real has a nearest number.
/// An operation overflows exactly if that nearest number is beyond `largest`.
struct BinaryFormat {
  int precision;     ///< The number of significand bits.
  int min_exponent;  ///< The exponent of the smallest subnormal number.
  ir::Value largest;

  /// The distance from `round_down(magnitude)` to the next number: one unit in the last place. Here and
  /// below, `magnitude` must not be negative.
  mpq_class spacing(const mpq_class& magnitude) const;
  /// Returns the largest number of the format that is not above `magnitude`.
  mpq_class round_down(const mpq_class& magnitude) const;
  /// Whether the significand is even, so that a tie between this number and a neighbour rounds to it.
  bool is_even(const mpq_class& magnitude) const;

  /// Rounds the real to the format. A tie goes to the number with an even significand.
  mpq_class nearest(const mpq_class& real) const;
};

inline constexpr BinaryFormat binary64{53, -1074, ir::max_real};
inline constexpr BinaryFormat binary32{24, -149, std::numeric_limits<float>::max()};

mpq_class power_of_two(int exponent);
/// Returns the nearest double, or an infinity on overflow.
ir::Value to_double(const mpq_class& real);
z3::expr numeral(z3::context& context, const mpq_class& real);

}  // namespace assay::smt
