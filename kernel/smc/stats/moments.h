#pragma once

#include <cstdint>
#include <span>
#include <vector>

/// Exact sums of doubles and of their squares. Because nothing is rounded, the mean and the standard
/// deviation do not depend on how the runs were divided among threads and processes.
namespace assay::stats {

/// A Kulisch long accumulator: a fixed-point number that grows as wide as its terms need.
class ExactSum {
 public:
  ExactSum() = default;
  ExactSum(int first_digit, std::vector<std::int64_t> digits);

  /// Adds `value * 2^exponent`.
  void add(std::int64_t value, int exponent);
  void add(const ExactSum& other);

  /// The value is the sum over i of `digits()[i] * 2^(32 * (first_digit() + i))`.
  int first_digit() const { return first_digit_; }
  const std::vector<std::int64_t>& digits() const { return digits_; }

 private:
  void extend_digits(int first, int last);
  void propagate_carries();

  int first_digit_ = 0;
  std::vector<std::int64_t> digits_;  // Each digit has spare bits, so carries can be deferred.
  int additions_since_carry_ = 0;
};

/// The sum of some finite values, and the sum of their squares.
struct Moments {
  ExactSum sum, sum_of_squares;

  void add(double value);
  /// Adds at most 2^20 values. This is several times faster than adding them one by one.
  void add(std::span<const double> values);
  void add(const Moments& other);
  void add_copies(double value, std::uint64_t count);
};

struct SampleSummary {
  double size = 0;
  double mean = 0;
  double standard_deviation =
      0;  ///< sqrt(mean((x - mean)^2)). The variance itself might not fit in a double.

  /// The standard error of the mean. It is infinite for fewer than two values.
  double standard_error() const;
};

/// Subtracts exactly and rounds only at the end, so equal values have a standard deviation of exactly 0.
SampleSummary summarise(const Moments& moments, std::uint64_t count);

}  // namespace assay::stats
