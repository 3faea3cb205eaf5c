#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

/// Elementary functions that give the same bits on every machine, which those of the C library do not. Each
/// is written once, without branches, from operations that IEEE 754 defines exactly. With R = double it
/// computes the value. With the JIT's vector type it emits the same operations as code. Stored results depend
/// on these bits, so read docs/internals/draws.md before you change anything here.
///
/// Errors are given in ulp, units in the last place of a double.
namespace assay::elementary {

/// x = mantissa * 2^exponent, with the mantissa in [sqrt(1/2), sqrt(2)).
template <class R>
struct Split {
  R mantissa, exponent;
};

inline constexpr auto sqrt_half_bits = std::bit_cast<std::int64_t>(std::numbers::sqrt2 / 2);

// These are the primitive operations for R = double. Any other R must provide its own overloads.
using std::abs;
using std::floor;
using std::fma;
using std::sqrt;

inline double select(bool condition, double yes, double no) { return condition ? yes : no; }

/// Rounds to the nearest single-precision value.
inline double single(double x) {
  return abs(x) >= 0x1.ffffffp127 ? x * std::numeric_limits<double>::infinity() : static_cast<float>(x);
}

/// Requires a positive, normal x.
inline Split<double> split(double x) {
  const auto bits = std::bit_cast<std::int64_t>(x);
  const std::int64_t exponent = (bits - sqrt_half_bits) >> 52;
  return {std::bit_cast<double>(bits - (exponent << 52)), static_cast<double>(exponent)};
}

/// Requires an integer k in [-1022, 1023].
inline double two_to_the(double k) {
  return std::bit_cast<double>(static_cast<std::int64_t>(k + 1023) << 52);
}

namespace detail {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double ln2_tail = 0x1.abc9e3b39803fp-56;  // ln 2 minus the double nearest to it.
inline constexpr double two_thirds_tail = 0x1.5555555555555p-55;

/// Double-double arithmetic: the unevaluated sum of two doubles, precise to about 100 bits (Dekker, 1971).
template <class R>
struct DoubleDouble {
  R head, tail;
};

template <class R>
DoubleDouble<R> two_sum(R a, R b) {
  const R sum = a + b;
  const R b_part = sum - a;
  return {sum, (a - (sum - b_part)) + (b - b_part)};
}

template <class R>
DoubleDouble<R> operator+(DoubleDouble<R> a, DoubleDouble<R> b) {
  const DoubleDouble<R> sum = two_sum(a.head, b.head);
  return two_sum(sum.head, sum.tail + (a.tail + b.tail));
}

template <class R>
DoubleDouble<R> operator*(DoubleDouble<R> a, DoubleDouble<R> b) {
  const R product = a.head * b.head;
  return {product, fma(a.head, b.tail, fma(a.tail, b.head, fma(a.head, b.head, -product)))};
}

/// Computes ln x to about 64 bits, for finite x > 0. For the mantissa m, it uses the series
/// ln m = 2 (s + s^3/3 + s^5/5 + ...) with s = (m-1)/(m+1).
template <class R>
DoubleDouble<R> double_double_logarithm(R x) {
  const auto subnormal = x < std::numeric_limits<double>::min();
  const auto [m, scaled_exponent] = split(select(subnormal, x * 0x1p64, x));
  const R exponent = select(subnormal, scaled_exponent - 64, scaled_exponent);

  const DoubleDouble<R> divisor = two_sum<R>(m, 1);
  const R quotient = (m - 1) / divisor.head;
  const R remainder = fma(-quotient, divisor.tail, fma(-quotient, divisor.head, m - 1));
  const DoubleDouble<R> s{quotient, remainder / divisor.head};
  const DoubleDouble<R> square = s * s;
  R series = 2.0 / 27;
  for (int k = 25; k >= 5; k -= 2) series = fma(series, square.head, 2.0 / k);
  const DoubleDouble<R> factor =
      DoubleDouble<R>{2.0 / 3, two_thirds_tail} + DoubleDouble<R>{series * square.head, 0};
  return DoubleDouble<R>{exponent, 0} * DoubleDouble<R>{std::numbers::ln2, ln2_tail} +
         (DoubleDouble<R>{s.head * 2, s.tail * 2} + s * square * factor);
}

/// Computes e^x = 2^k e^r with |r| <= ln(2)/2, using the Taylor series for e^r. Requires |x| < 750.
template <class R>
R exponential(DoubleDouble<R> x) {
  const R k = floor(x.head * std::numbers::log2e + 0.5);
  const DoubleDouble<R> r = x + DoubleDouble<R>{-k, 0} * DoubleDouble<R>{std::numbers::ln2, ln2_tail};
  double factorial = 20922789888000;  // 16!
  R series = 1 / factorial;
  for (int n = 16; n > 3; --n) {
    factorial /= n;
    series = fma(series, r.head, 1 / factorial);
  }
  const DoubleDouble<R> sum = DoubleDouble<R>{1, 0} + (r + r * r * two_sum<R>(0.5, series * r.head));
  const R half = floor(k * 0.5);  // Scale in two steps, because 2^k may be out of range.
  return sum.head * two_to_the(half) * two_to_the(k - half);
}

template <class R>
R with_logarithm_special_cases(R x, R ordinary) {
  return select(x > 0, select(x == infinity, x, ordinary), select(x == 0, R(-infinity), R(not_a_number)));
}

}  // namespace detail

/// Returns NaN if either operand is NaN. So does `maximum`.
template <class R>
R minimum(R a, R b) {
  return select(b < a || b != b, b, a);  // NOLINT(misc-redundant-expression): the test for NaN.
}

template <class R>
R maximum(R a, R b) {
  return select(a < b || b != b, b, a);  // NOLINT(misc-redundant-expression): the test for NaN.
}

/// This is not floor(x + 0.5), because that sum may itself be rounded up.
template <class R>
R round_half_up(R x) {
  const R below = floor(x);
  return select(x - below >= 0.5, below + 1, below);
}

/// Integer division that rounds towards zero. It is exact for 32-bit integers.
template <class R>
R quotient(R dividend, R divisor) {
  const R exact = dividend / divisor;
  return select(exact < 0, -floor(-exact), floor(exact));
}

/// The non-negative remainder. It is exact for 32-bit integers and a positive divisor.
template <class R>
R modulo(R dividend, R divisor) {
  return dividend - floor(dividend / divisor) * divisor;
}

/// The natural logarithm, within 0.51 ulp.
template <class R>
R logarithm(R x) {
  return detail::with_logarithm_special_cases(x, detail::double_double_logarithm(x).head);
}

/// The natural logarithm of a positive, normal x, within 3 ulp. Every delay of a CTMC is sampled with it.
template <class R>
R quick_logarithm(R x) {
  const auto [m, exponent] = split(x);
  const R s = (m - 1) / (m + 1);
  const R s2 = s * s;
  const R s4 = s2 * s2;
  R odd = 2.0 / 19;  // Two independent Horner chains can overlap in the CPU pipeline.
  R even = 2.0 / 21;
  for (int k = 15; k >= 3; k -= 4) {
    odd = fma(odd, s4, 2.0 / k);
    even = fma(even, s4, 2.0 / (k + 2));
  }
  return fma(exponent, std::numbers::ln2, fma(s * s2, fma(even, s2, odd), s * 2));
}

/// e^x within 1 ulp.
template <class R>
R exponential(R x) {
  const auto in_range = abs(x) < 750;
  return select(in_range, detail::exponential<R>({select(in_range, x, 0), 0}),
                select(x < 0, 0, x * detail::infinity));
}

/// x^y within 1 ulp. It is exact for 32-bit integers.
template <class R>
R power(R x, R y) {
  const detail::DoubleDouble<R> log_size = detail::double_double_logarithm<R>(abs(x));
  const R rough = y * detail::with_logarithm_special_cases<R>(abs(x), log_size.head);
  const auto in_range = abs(rough) < 750;
  const detail::DoubleDouble<R> exponent = log_size * detail::DoubleDouble<R>{y, 0};
  const R ordinary =
      detail::exponential<R>({select(in_range, exponent.head, 0), select(in_range, exponent.tail, 0)});
  const R size = select(in_range, ordinary, select(rough < 0, 0, rough * detail::infinity));

  const auto whole = floor(y) == y;
  const auto odd = whole && floor(y * 0.5) != y * 0.5;
  const R if_negative = select(whole, select(odd, -size, size), detail::not_a_number);
  return select(y == 0, 1, select(y == 2, x * x, select(x < 0, if_negative, size)));
}

}  // namespace assay::elementary
