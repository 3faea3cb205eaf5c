#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

/// The numerical engine computes with a lower and an upper bound on each value, and rounds them outwards.
namespace assay::numeric {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
/// The largest relative error of one operation on doubles.
inline constexpr double unit_roundoff = 0x1p-53;
/// OutwardRounding turns a lower bound below this into 0, and raises a positive upper bound to at least this.
inline constexpr double min_value = 1e-200;
/// The engine refuses a model with a transition probability below this. So the product of a probability and a
/// positive bound is at least 1e-300, and never underflows.
inline constexpr double min_probability = 1e-100;

/// A closed interval that certainly contains a value.
struct Bounds {
  double lower = 0, upper = 0;

  static constexpr Bounds exactly(double value) { return {value, value}; }
  bool is_point() const { return lower == upper; }
  double width() const { return is_point() ? 0 : upper - lower; }
  double magnitude() const { return std::abs(lower + upper) / 2; }
  bool operator==(const Bounds&) const = default;
};

// These three round to nearest. The caller applies an OutwardRounding to the result of a whole sum.
inline Bounds operator+(const Bounds& a, const Bounds& b) { return {a.lower + b.lower, a.upper + b.upper}; }
inline Bounds operator*(double factor, const Bounds& a) { return {factor * a.lower, factor * a.upper}; }
inline Bounds operator*(const Bounds& a, const Bounds& b) { return {a.lower * b.lower, a.upper * b.upper}; }

inline Bounds optimum_of(const Bounds& a, const Bounds& b, bool is_maximum) {
  return is_maximum ? Bounds{std::max(a.lower, b.lower), std::max(a.upper, b.upper)}
                    : Bounds{std::min(a.lower, b.lower), std::min(a.upper, b.upper)};
}

/// The value from which a search for the optimum of non-negative values starts.
inline Bounds worst_value(bool is_maximum) { return Bounds::exactly(is_maximum ? 0 : infinity); }

/// Combines two bounds on the same value.
inline Bounds intersection(const Bounds& a, const Bounds& b) {
  return {std::max(a.lower, b.lower), std::min(a.upper, b.upper)};
}

/// Returns 1 - p for a probability p. The ends 0 and 1 are exact.
inline Bounds complement(const Bounds& p) {
  const auto one_minus = [](double end, double direction) {
    return end == 0 || end >= 0.5 ? 1 - end : std::nextafter(1 - end, direction);
  };
  return {one_minus(p.upper, 0), one_minus(p.lower, 1)};
}

/// Widens a result that was computed from non-negative numbers without subtraction. Nothing cancels in such a
/// computation, so its relative error is at most the sum of the relative errors of its operations.
class OutwardRounding {
 public:
  explicit OutwardRounding(double relative_error) : down_(1 - relative_error), up_(1 + relative_error) {}

  Bounds operator()(const Bounds& computed) const {
    const double lower = computed.lower * down_;
    const double upper = computed.upper * up_;
    return {lower < min_value ? 0 : lower, upper < min_value && upper > 0 ? min_value : upper};
  }

 private:
  double down_, up_;
};

}  // namespace assay::numeric
