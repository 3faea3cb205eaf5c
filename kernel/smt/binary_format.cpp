#include "kernel/smt/binary_format.h"

#include <algorithm>

namespace assay::smt {
namespace {

int bit_length(const mpz_class& integer) { return static_cast<int>(mpz_sizeinbase(integer.get_mpz_t(), 2)); }

/// Returns floor(magnitude / spacing).
mpz_class significand_of(const mpq_class& magnitude, const mpq_class& spacing) {
  return mpz_class(magnitude / spacing);
}

}  // namespace

mpq_class BinaryFormat::spacing(const mpq_class& magnitude) const {
  if (magnitude == 0) return power_of_two(min_exponent);
  int exponent = bit_length(magnitude.get_num()) - bit_length(magnitude.get_den());
  if (magnitude < power_of_two(exponent)) --exponent;
  return power_of_two(std::max(exponent - precision + 1, min_exponent));
}

mpq_class BinaryFormat::round_down(const mpq_class& magnitude) const {
  const mpq_class unit = spacing(magnitude);
  return significand_of(magnitude, unit) * unit;
}

bool BinaryFormat::is_even(const mpq_class& magnitude) const {
  return significand_of(magnitude, spacing(magnitude)) % 2 == 0;
}

mpq_class BinaryFormat::nearest(const mpq_class& real) const {
  const mpq_class magnitude = abs(real);
  const mpq_class unit = spacing(magnitude);
  mpq_class number = round_down(magnitude);
  const int side = cmp(2 * (magnitude - number), unit);
  if (side > 0 || (side == 0 && !is_even(number))) number += unit;
  return sgn(real) * number;
}

mpq_class power_of_two(int exponent) {
  const mpq_class one = 1;
  const auto shift = static_cast<mp_bitcnt_t>(std::abs(exponent));
  return exponent >= 0 ? mpq_class(one << shift) : mpq_class(one >> shift);
}

ir::Value to_double(const mpq_class& real) {
  const mpq_class number = binary64.nearest(real);
  return abs(number) > binary64.largest ? sgn(number) * ir::infinity : number.get_d();
}

z3::expr numeral(z3::context& context, const mpq_class& real) {
  return context.real_val(real.get_str().c_str());
}

}  // namespace assay::smt
