#pragma once

#include "kernel/ir/elementary.h"

/// More functions with the same bits on every machine, written as those of elementary.h are.
namespace assay::elementary {

/// Past this, three doubles of pi no longer give the remainder in full, and the sine is NaN.
inline constexpr double max_angle = 1e12;

namespace detail {

inline constexpr double half_pi = std::numbers::pi / 2;
inline constexpr double half_pi_tail = 0x1.1a62633145c07p-54;
inline constexpr double half_pi_last = -0x1.f1976b7ed8fbcp-110;

/// 1/first! - x2/(first + 2)! + x2^2/(first + 4)! ... as far as `last`.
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

/// sin(x + quarter_turns * pi/2), by way of the remainder of x in [-pi/4, pi/4] (Cody and Waite).
template <class R>
R turned_sine(R x, double quarter_turns) {
  const R k = floor(x * (1 / half_pi) + 0.5);
  const R r = fma(-k, half_pi_last, fma(-k, half_pi_tail, fma(-k, half_pi, x)));
  const R turns = k + quarter_turns;
  const R quadrant = turns - floor(turns * 0.25) * 4;
  const R size = select(quadrant == 1 || quadrant == 3, alternating_series(r * r, 0, 16), taylor_sine(r, 17));
  return select(abs(x) <= max_angle, select(quadrant >= 2, -size, size), not_a_number);
}

/// For x >= 0. Measured from 0, pi/4 or pi/2, whichever is nearest, the angle is small enough for a series.
template <class R>
R positive_arctangent(R x) {
  const auto steep = x > std::numbers::sqrt2 + 1;
  const auto flat = x < std::numbers::sqrt2 - 1;
  const R t = select(steep, -1, select(flat, x, x - 1)) / select(steep, x, select(flat, 1, x + 1));
  const R t2 = t * t;
  const R t4 = t2 * t2;
  R falling = -1.0 / 39;  // Two chains of terms, so that they overlap in the pipeline.
  R rising = 1.0 / 41;
  for (int k = 35; k >= 3; k -= 4) {
    falling = fma(falling, t4, -1.0 / k);
    rising = fma(rising, t4, 1.0 / (k + 2));
  }
  const R share = select(steep, 1, select(flat, 0, 0.5));
  return fma(share, half_pi, t + fma(t * t2, fma(rising, t2, falling), share * half_pi_tail));
}

}  // namespace detail

/// Within 2 ulp, as is the cosine.
template <class R>
R sine(R x) {
  return detail::turned_sine(x, 0);
}

template <class R>
R cosine(R x) {
  return detail::turned_sine(x, 1);
}

/// Within 4 ulp, as are the next two.
template <class R>
R tangent(R x) {
  return sine(x) / cosine(x);
}

template <class R>
R arctangent(R x) {
  const R size = detail::positive_arctangent<R>(abs(x));
  return select(x < 0, -size, size);
}

/// The direction of the finite point (x, y), in (-pi, pi]. That of the origin is 0.
template <class R>
R direction(R y, R x) {
  const R acute = detail::positive_arctangent<R>(select(y == 0, 0, abs(y / x)));
  const R size = select(x < 0, std::numbers::pi - (acute - 2 * detail::half_pi_tail), acute);
  return select(y < 0, -size, size);
}

/// A standard normal value from two uniform ones (Box and Muller). Half a turn gives the sine the same
/// distribution as a whole one does.
template <class R>
R gaussian(R for_radius, R for_angle) {
  return sqrt(quick_logarithm(for_radius) * -2) *
         detail::taylor_sine<R>((for_angle - 0.5) * std::numbers::pi, 21);
}

}  // namespace assay::elementary
