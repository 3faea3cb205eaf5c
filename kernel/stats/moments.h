#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace assay::stats {

/// A sum with no rounding, so that it is the same however its terms were grouped: a fixed-point
/// number as wide as its terms need (Kulisch's long accumulator).
class ExactSum {
 public:
  ExactSum() = default;
  ExactSum(int first_digit, std::vector<std::int64_t> digits);

  /// Adds `value * 2^exponent`.
  void add(std::int64_t value, int exponent);
  void add(const ExactSum& other);

  /// The sum is that of `digits()[i] * 2^(32 * (first_digit() + i))`.
  int first_digit() const { return first_digit_; }
  const std::vector<std::int64_t>& digits() const { return digits_; }

 private:
  void cover(int first, int last);
  void carry();

  int first_digit_ = 0;
  std::vector<std::int64_t> digits_;  // The spare bits of each let carries wait.
  int additions_since_carry_ = 0;
};

/// The sums of some finite values and of their squares.
struct Moments {
  ExactSum sum, sum_of_squares;

  void add(double value);
  /// Several times quicker than one by one. At most a million.
  void add(std::span<const double> values);
  void add(const Moments& other);
  void add_copies(double value, std::uint64_t count);
};

struct Sample {
  double size = 0;
  double mean = 0;
  double deviation = 0;  ///< The root of the mean of (x - mean)^2, whose square a double may not hold.

  /// Of the mean. Infinite for fewer than two values.
  double standard_error() const;
};

/// Rounds only once the subtractions are done, so equal values have no deviation at all.
Sample summarise(const Moments& moments, std::uint64_t count);

}  // namespace assay::stats
