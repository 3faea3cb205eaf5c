#include "kernel/stats/moments.h"

#include <bit>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <limits>
#include <ranges>

namespace assay::stats {
namespace {

using BigInt =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

constexpr int digit_bits = 32;
constexpr std::int64_t digit_mask = 0xFFFF'FFFF;
constexpr int additions_per_carry = 1 << 20;

BigInt two_to_the(int exponent) { return BigInt(1) << exponent; }

/// The sum in units of the digit `unit`, which must not be above its first.
BigInt in_units(const ExactSum& sum, int unit) {
  BigInt total = 0;
  for (const std::int64_t digit : std::views::reverse(sum.digits()))
    total = total * two_to_the(digit_bits) + digit;
  return total * two_to_the(digit_bits * (sum.first_digit() - unit));
}

/// The double nearest to numerator / denominator * 2^exponent.
double rounded(const BigInt& numerator, const BigInt& denominator, int exponent) {
  if (numerator == 0) return 0;
  if (numerator < 0) return -rounded(-numerator, denominator, exponent);
  const int shift = 62 + static_cast<int>(msb(denominator)) - static_cast<int>(msb(numerator));
  const BigInt top = numerator * two_to_the(std::max(shift, 0));
  const BigInt bottom = denominator * two_to_the(std::max(-shift, 0));
  const std::uint64_t inexact = top % bottom != 0 ? 1 : 0;  // Keeps a near tie from looking like one.
  return std::ldexp(static_cast<double>(static_cast<std::uint64_t>(top / bottom) | inexact),
                    exponent - shift);
}

/// The square root of numerator / denominator, times 2^exponent.
double root(const BigInt& numerator, const BigInt& denominator, int exponent) {
  if (numerator == 0) return 0;
  const int half = static_cast<int>(msb(numerator) / 2);
  return std::ldexp(std::sqrt(rounded(numerator, denominator, -2 * half)), exponent + half);
}

}  // namespace

ExactSum::ExactSum(int first_digit, std::vector<std::int64_t> digits)
    : first_digit_(first_digit), digits_(std::move(digits)) {
  carry();
}

void ExactSum::add(std::int64_t value, int exponent) {
  const int digit = exponent >> 5;
  const int shift = exponent & (digit_bits - 1);
  const std::int64_t low = (value & digit_mask) << shift;
  const std::int64_t high = (value >> digit_bits) * (std::int64_t{1} << shift);
  if (digit < first_digit_ || digit + 3 > first_digit_ + std::ssize(digits_)) cover(digit, digit + 2);
  std::int64_t* at = &digits_[static_cast<std::size_t>(digit - first_digit_)];
  at[0] += low & digit_mask;
  at[1] += (low >> digit_bits) + (high & digit_mask);
  at[2] += high >> digit_bits;
  if (++additions_since_carry_ == additions_per_carry) carry();
}

void ExactSum::add(const ExactSum& other) {
  int exponent = digit_bits * other.first_digit_;
  for (const std::int64_t digit : other.digits_) {
    if (digit != 0) add(digit, exponent);
    exponent += digit_bits;
  }
}

void ExactSum::cover(int first, int last) {
  if (digits_.empty()) first_digit_ = first;
  if (first < first_digit_) {
    digits_.insert(digits_.begin(), static_cast<std::size_t>(first_digit_ - first), 0);
    first_digit_ = first;
  }
  digits_.resize(std::max(digits_.size(), static_cast<std::size_t>(last - first_digit_) + 1));
}

void ExactSum::carry() {
  additions_since_carry_ = 0;
  if (digits_.empty()) return;
  if (std::abs(digits_.back()) > digit_mask) digits_.push_back(0);
  for (std::size_t i = 0; i + 1 < digits_.size(); ++i) {
    digits_[i + 1] += digits_[i] >> digit_bits;
    digits_[i] &= digit_mask;
  }
}

void Moments::add(double value) {
  if (value == 0) return;
  // As frexp has it, which takes longer than all the rest.
  const auto bits = std::bit_cast<std::int64_t>(std::abs(value));
  const auto biased = static_cast<int>(bits >> 52);
  const int exponent = std::max(biased, 1) - 1075;
  const std::int64_t size = bits - (std::int64_t{std::max(biased - 1, 0)} << 52);
  const std::int64_t mantissa = value < 0 ? -size : size;
  sum.add(mantissa, exponent);
  // In halves, so that each product fits in 64 bits.
  const std::int64_t high = mantissa >> 27;
  const std::int64_t low = mantissa & ((1 << 27) - 1);
  sum_of_squares.add(high * high, 2 * exponent + 54);
  sum_of_squares.add(high * low, 2 * exponent + 28);
  sum_of_squares.add(low * low, 2 * exponent);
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

double Sample::standard_error() const {
  return size < 2 ? std::numeric_limits<double>::infinity() : deviation / std::sqrt(size - 1);
}

Sample summarise(const Moments& moments, std::uint64_t count) {
  if (count == 0) return {};
  const int unit = std::min(moments.sum.first_digit(), moments.sum_of_squares.first_digit() >> 1);
  const BigInt sum = in_units(moments.sum, unit);
  const BigInt squares = in_units(moments.sum_of_squares, 2 * unit);
  return {static_cast<double>(count), rounded(sum, count, digit_bits * unit),
          root(squares * count - sum * sum, BigInt(count) * count, digit_bits * unit)};
}

}  // namespace assay::stats
