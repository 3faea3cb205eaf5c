#include "kernel/smt/binary_format.h"

#include <algorithm>

namespace assay::smt {
namespace {

int bits_in(const mpz_class& whole) { return static_cast<int>(mpz_sizeinbase(whole.get_mpz_t(), 2)); }

/// Returns floor(magnitude / spacing).
mpz_class significand_of(const mpq_class& size, const mpq_class& spacing) {
  return mpz_class(size / spacing);
}

}  // namespace

mpq_class BinaryFormat::spacing(const mpq_class& size) const {
  if (size == 0) return power_of_two(least_exponent);
  int exponent = bits_in(size.get_num()) - bits_in(size.get_den());
  if (size < power_of_two(exponent)) --exponent;
  return power_of_two(std::max(exponent - precision + 1, least_exponent));
}

mpq_class BinaryFormat::round_down(const mpq_class& size) const {
  const mpq_class unit = spacing(size);
  return significand_of(size, unit) * unit;
}

bool BinaryFormat::is_even(const mpq_class& size) const {
  return significand_of(size, spacing(size)) % 2 == 0;
}

mpq_class BinaryFormat::nearest(const mpq_class& real) const {
  const mpq_class size = abs(real);
  const mpq_class unit = spacing(size);
  mpq_class number = round_down(size);
  const int side = cmp(2 * (size - number), unit);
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
