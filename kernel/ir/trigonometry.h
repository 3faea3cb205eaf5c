#pragma once

#include "kernel/ir/elementary.h"

/// Trigonometric functions that give the same bits on every machine. They follow the rules in elementary.h.
namespace assay::elementary {

/// For larger angles, pi as a sum of three doubles is too imprecise for argument reduction. The sine is NaN.
inline constexpr double max_angle = 1e12;

namespace detail {

inline constexpr double half_pi = std::numbers::pi / 2;
inline constexpr double half_pi_tail = 0x1.1a62633145c07p-54;
inline constexpr double half_pi_last = -0x1.f1976b7ed8fbcp-110;

/// Computes 1/first! - x2/(first + 2)! + x2^2/(first + 4)! - ..., up to the term with last!.
template <class R>
R alternating_series(R x2, int first, int last) {
  const auto coefficient = [&](int n) {
    double factorial = 1;
    for (int k = 2; k <= n; ++k) factorial *= k;
    return ((n - first) % 4 == 0 ? 1 : -1) / factorial;
  };
  R sum = coefficient(last);
  for (int n = last - 2; n >= first; n -= 2) sum = fma(sum, x2, coefficient(n));
  return sum;
}

template <class R>
R taylor_sine(R x, int degree) {
  const R x2 = x * x;
  return fma(-x * x2, alternating_series(x2, 3, degree), x);
}

/// Computes sin(x + quarter_turns * pi/2), after Cody-Waite reduction of x to [-pi/4, pi/4].
template <class R>
R shifted_sine(R x, double quarter_turns) {
  const R k = floor(x * (1 / half_pi) + 0.5);
  const R r = fma(-k, half_pi_last, fma(-k, half_pi_tail, fma(-k, half_pi, x)));
  const R turns = k + quarter_turns;
  const R quadrant = turns - floor(turns * 0.25) * 4;
  const R size = select(quadrant == 1 || quadrant == 3, alternating_series(r * r, 0, 16), taylor_sine(r, 17));
  return select(abs(x) <= max_angle, select(quadrant >= 2, -size, size), not_a_number);
}

/// Requires x >= 0. The angle is measured from the nearest of 0, pi/4 and pi/2, so that it is small enough
/// for a Taylor series.
template <class R>
R positive_arctangent(R x) {
  const auto steep = x > std::numbers::sqrt2 + 1;
  const auto flat = x < std::numbers::sqrt2 - 1;
  const R t = select(steep, -1, select(flat, x, x - 1)) / select(steep, x, select(flat, 1, x + 1));
  const R t2 = t * t;
  const R t4 = t2 * t2;
  R negative_terms = -1.0 / 39;  // Two independent Horner chains can overlap in the CPU pipeline.
  R positive_terms = 1.0 / 41;
  for (int k = 35; k >= 3; k -= 4) {
    negative_terms = fma(negative_terms, t4, -1.0 / k);
    positive_terms = fma(positive_terms, t4, 1.0 / (k + 2));
  }
  const R quarter_turns = select(steep, 1, select(flat, 0, 0.5));
  return fma(quarter_turns, half_pi,
             t + fma(t * t2, fma(positive_terms, t2, negative_terms), quarter_turns * half_pi_tail));
}

}  // namespace detail

/// The sine and the cosine are within 2 ulp.
template <class R>
R sine(R x) {
  return detail::shifted_sine(x, 0);
}

template <class R>
R cosine(R x) {
  return detail::shifted_sine(x, 1);
}

/// `tangent`, `arctangent` and `arctangent2` are within 4 ulp.
template <class R>
R tangent(R x) {
  return sine(x) / cosine(x);
}

template <class R>
R arctangent(R x) {
  const R size = detail::positive_arctangent<R>(abs(x));
  return select(x < 0, -size, size);
}

/// Returns the angle of the finite point (x, y), in (-pi, pi]. The angle of the origin is 0.
template <class R>
R arctangent2(R y, R x) {
  const R acute = detail::positive_arctangent<R>(select(y == 0, 0, abs(y / x)));
  const R size = select(x < 0, std::numbers::pi - (acute - 2 * detail::half_pi_tail), acute);
  return select(y < 0, -size, size);
}

/// The Box-Muller transform: a standard normal value from two uniform values. The angle covers only half a
/// turn, which gives the sine the same distribution as a full turn does.
template <class R>
R gaussian(R for_radius, R for_angle) {
  return sqrt(quick_logarithm(for_radius) * -2) *
         detail::taylor_sine<R>((for_angle - 0.5) * std::numbers::pi, 21);
}

}  // namespace assay::elementary
