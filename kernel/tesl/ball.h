#pragma once

#include <cmath>

#include "kernel/tesl/rational.h"

/// Ball arithmetic: exact rationals with a bound on their rounding error.
namespace assay::tesl {

/// A number in midpoint-radius form: the true value lies within `radius` of `value`. Only the results of
/// functions such as `sin`, and the numbers that are read from a recorded trace, are rounded. All other
/// numbers have radius 0.
struct Ball {
  // NOLINTBEGIN(google-explicit-constructor): an exact number is a ball of radius 0.
  Ball(std::int64_t whole = 0) : value(whole) {}
  Ball(Rational midpoint, double error = 0) : value(std::move(midpoint)), radius(error) {}
  // NOLINTEND(google-explicit-constructor)

  Rational value;
  double radius = 0;

  bool is_exact() const { return radius == 0; }
  double magnitude() const { return std::abs(value.to_double()); }
  /// The factor 1.001 covers the rounding error of the radius itself.
  bool may_be_zero() const { return value.is_zero() || (!is_exact() && !(magnitude() > 1.001 * radius)); }
};

inline Ball operator+(const Ball& a, const Ball& b) { return {a.value + b.value, a.radius + b.radius}; }
inline Ball operator-(const Ball& a, const Ball& b) { return {a.value - b.value, a.radius + b.radius}; }

inline Ball operator*(const Ball& a, const Ball& b) {
  const double from_a = a.is_exact() ? 0 : a.radius * (b.magnitude() + b.radius);
  return {a.value * b.value, from_a + (b.is_exact() ? 0 : a.magnitude() * b.radius)};
}

/// The ball must not contain zero.
inline Ball reciprocal(const Ball& a) {
  return {1 / a.value, a.is_exact() ? 0 : a.radius / a.magnitude() / (a.magnitude() - a.radius)};
}

}  // namespace assay::tesl
