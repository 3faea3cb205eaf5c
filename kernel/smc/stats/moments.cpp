#include "kernel/smc/stats/moments.h"

#include <boost/multiprecision/cpp_int.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <ranges>

#include "kernel/support/errors.h"

namespace assay::stats {
namespace {

using BigInt =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

constexpr int digit_bits = 32;
constexpr std::int64_t digit_mask = 0xFFFF'FFFF;
constexpr int additions_per_carry = 1 << 20;
constexpr std::size_t max_batch_size = 1 << 20;

using Int128 = __int128_t;

void add_int128(ExactSum& sum, Int128 value, int exponent) {
  constexpr int bits = 62;
  for (; value != static_cast<std::int64_t>(value); value >>= bits, exponent += bits)
    sum.add(static_cast<std::int64_t>(value & ((Int128{1} << bits) - 1)), exponent);
  sum.add(static_cast<std::int64_t>(value), exponent);
}

BigInt two_to_the(int exponent) { return BigInt(1) << exponent; }

/// Returns the sum as a multiple of 2^(32 * unit). `unit` must not exceed the index of its first digit.
BigInt in_units(const ExactSum& sum, int unit) {
  BigInt total = 0;
  for (const std::int64_t digit : std::views::reverse(sum.digits()))
    total = total * two_to_the(digit_bits) + digit;
  return total * two_to_the(digit_bits * (sum.first_digit() - unit));
}

/// Returns the double that is nearest to numerator / denominator * 2^exponent.
double rounded_quotient(const BigInt& numerator, const BigInt& denominator, int exponent) {
  if (numerator == 0) return 0;
  if (numerator < 0) return -rounded_quotient(-numerator, denominator, exponent);
  const int shift = 62 + static_cast<int>(msb(denominator)) - static_cast<int>(msb(numerator));
  const BigInt top = numerator * two_to_the(std::max(shift, 0));
  const BigInt bottom = denominator * two_to_the(std::max(-shift, 0));
  const std::uint64_t inexact = top % bottom != 0 ? 1 : 0;  // A sticky bit, so a near tie is not a tie.
  return std::ldexp(static_cast<double>(static_cast<std::uint64_t>(top / bottom) | inexact),
                    exponent - shift);
}

/// Returns sqrt(numerator / denominator) * 2^exponent.
double sqrt_of_quotient(const BigInt& numerator, const BigInt& denominator, int exponent) {
  if (numerator == 0) return 0;
  const int half = static_cast<int>(msb(numerator) / 2);
  return std::ldexp(std::sqrt(rounded_quotient(numerator, denominator, -2 * half)), exponent + half);
}

}  // namespace

ExactSum::ExactSum(int first_digit, std::vector<std::int64_t> digits)
    : first_digit_(first_digit), digits_(std::move(digits)) {
  constexpr int max_digit_index = 128;  // In digits. The square of a double lies within 2^±2148.
  const auto is_small = [](std::int64_t digit) { return -(1LL << 60) < digit && digit < 1LL << 60; };
  ensure(-max_digit_index < first_digit && first_digit < max_digit_index - std::ssize(digits_) &&
             std::ranges::all_of(digits_, is_small),
         "a sum is not one of doubles");
  propagate_carries();
}

void ExactSum::add(std::int64_t value, int exponent) {
  const int digit = exponent >> 5;
  const int shift = exponent & (digit_bits - 1);
  const std::int64_t low = (value & digit_mask) << shift;
  const std::int64_t high = (value >> digit_bits) * (std::int64_t{1} << shift);
  if (digit < first_digit_ || digit + 3 > first_digit_ + std::ssize(digits_)) extend_digits(digit, digit + 2);
  std::int64_t* at = &digits_[static_cast<std::size_t>(digit - first_digit_)];
  at[0] += low & digit_mask;
  at[1] += (low >> digit_bits) + (high & digit_mask);
  at[2] += high >> digit_bits;
  if (++additions_since_carry_ == additions_per_carry) propagate_carries();
}

void ExactSum::add(const ExactSum& other) {
  int exponent = digit_bits * other.first_digit_;
  for (const std::int64_t digit : other.digits_) {
    if (digit != 0) add(digit, exponent);
    exponent += digit_bits;
  }
}

void ExactSum::extend_digits(int first, int last) {
  if (digits_.empty()) first_digit_ = first;
  if (first < first_digit_) {
    digits_.insert(digits_.begin(), static_cast<std::size_t>(first_digit_ - first), 0);
    first_digit_ = first;
  }
  digits_.resize(std::max(digits_.size(), static_cast<std::size_t>(last - first_digit_) + 1));
}

void ExactSum::propagate_carries() {
  additions_since_carry_ = 0;
  if (digits_.empty()) return;
  if (std::abs(digits_.back()) > digit_mask) digits_.push_back(0);
  for (std::size_t i = 0; i + 1 < digits_.size(); ++i) {
    digits_[i + 1] += digits_[i] >> digit_bits;
    digits_[i] &= digit_mask;
  }
}

void Moments::add(double value) { add(std::span(&value, 1)); }

void Moments::add(std::span<const double> values) {
  ensure(values.size() <= max_batch_size, "too many squares for 128 bits");
  // Values with the same exponent can be added as integers, and a sample has few distinct exponents.
  struct Bin {
    int exponent;
    Int128 sum, squares;
  };
  const auto flush = [&](const Bin& bin) {
    add_int128(sum, bin.sum, bin.exponent);
    add_int128(sum_of_squares, bin.squares, 2 * bin.exponent);
  };
  std::array<Bin, 32> bins;
  std::uint32_t used = 0;
  for (const double value : values) {
    if (value == 0) continue;
    // Extract the exponent and the mantissa by hand, because frexp would take longer than all the rest.
    const auto bits = std::bit_cast<std::int64_t>(std::abs(value));
    const auto biased = static_cast<int>(bits >> 52);
    const int exponent = std::max(biased, 1) - 1075;
    const std::int64_t size = bits - (std::int64_t{std::max(biased - 1, 0)} << 52);
    const std::size_t place = static_cast<std::size_t>(biased) % bins.size();
    Bin& bin = bins[place];
    const bool is_used = ((used >> place) & 1U) != 0;
    if (!is_used || bin.exponent != exponent) {
      if (is_used) flush(bin);
      bin = {exponent, 0, 0};
      used |= 1U << place;
    }
    bin.sum += value < 0 ? -size : size;
    bin.squares += Int128{size} * size;
  }
  for (; used != 0; used &= used - 1) flush(bins[static_cast<std::size_t>(std::countr_zero(used))]);
}

void Moments::add(const Moments& other) {
  sum.add(other.sum);
  sum_of_squares.add(other.sum_of_squares);
}

void Moments::add_copies(double value, std::uint64_t count) {
  Moments copies;
  copies.add(value);
  for (; count > 0; count >>= 1U) {
    if ((count & 1U) != 0) add(copies);
    copies.add(Moments(copies));
  }
}

double SampleSummary::standard_error() const {
  return size < 2 ? std::numeric_limits<double>::infinity() : standard_deviation / std::sqrt(size - 1);
}

SampleSummary summarise(const Moments& moments, std::uint64_t count) {
  if (count == 0) return {};
  const int unit = std::min(moments.sum.first_digit(), moments.sum_of_squares.first_digit() >> 1);
  const BigInt sum = in_units(moments.sum, unit);
  const BigInt squares = in_units(moments.sum_of_squares, 2 * unit);
  const BigInt spread = squares * count - sum * sum;
  ensure(spread >= 0, "a sample's sums contradict each other");
  return {static_cast<double>(count), rounded_quotient(sum, count, digit_bits * unit),
          sqrt_of_quotient(spread, BigInt(count) * count, digit_bits * unit)};
}

}  // namespace assay::stats
