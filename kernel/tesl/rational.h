#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

/// Arbitrary-precision rational numbers, with a fast path for small values.
namespace assay::tesl {

/// An exact number. It is stored as two 64-bit integers while it fits, and otherwise as a GMP rational.
class Rational {
 public:
  Rational(std::int64_t whole = 0)
      : numerator_(whole) {}  // NOLINT(google-explicit-constructor): an integer is a rational.
  /// Parses "3", "-0.25", "2E-3", "1/3" or "0x1F". Returns nothing for other text, or if the exponent is
  /// beyond 9999 in magnitude.
  static std::optional<Rational> parse(std::string_view text);
  /// Returns the shortest decimal that rounds to `value`, or nothing if `value` is not finite.
  static std::optional<Rational> from_double(double value);

  bool is_zero() const { return !big_ && numerator_ == 0; }
  bool is_integer() const { return is_int64() || denominator() == 1; }
  /// Whether the number is a 64-bit integer, which `to_int64()` then returns.
  bool is_int64() const { return !big_ && denominator_ == 1; }
  std::int64_t to_int64() const { return numerator_; }
  Rational numerator() const;
  Rational denominator() const;
  Rational floor() const;
  double to_double() const;
  /// The number of bits in the numerator and the denominator together, or 0 if the number does not use GMP.
  std::size_t big_bit_count() const { return big_ ? count_big_bits() : 0; }
  /// Formats the number as a decimal if that needs at most 30 places, and otherwise as a fraction.
  std::string to_string() const;
  /// Returns the least x >= 0 with x * this = 1 (mod `modulus`). The two numbers must be coprime integers.
  Rational inverse_modulo(const Rational& modulus) const;

  friend Rational operator+(const Rational& a, const Rational& b) {
    std::int64_t sum = 0;
    return a.is_int64() && b.is_int64() && !__builtin_add_overflow(a.numerator_, b.numerator_, &sum) &&
                   sum != INT64_MIN
               ? sum
               : combine(a, '+', b);
  }
  friend Rational operator-(const Rational& a, const Rational& b) { return a + -b; }
  friend Rational operator*(const Rational& a, const Rational& b) {
    return a.is_int64() && a.numerator_ == 1 ? b : combine(a, '*', b);
  }
  /// The divisor must not be zero.
  friend Rational operator/(const Rational& a, const Rational& b) {
    return b.is_int64() && b.numerator_ == 1 ? a : combine(a, '/', b);
  }
  Rational operator-() const { return big_ ? combine(*this, '*', -1) : Rational(-numerator_, denominator_); }

  friend std::strong_ordering operator<=>(const Rational& a, const Rational& b) {
    return !a.big_ && !b.big_ && a.denominator_ == b.denominator_ ? a.numerator_ <=> b.numerator_
                                                                  : compare(a, b) <=> 0;
  }
  friend bool operator==(const Rational& a, const Rational& b) { return std::is_eq(a <=> b); }

 private:
  friend class VarintWriter;
  friend class VarintReader;
  struct Big;

  Rational(std::int64_t numerator, std::int64_t denominator)
      : numerator_(numerator), denominator_(denominator) {}
  static Rational combine(const Rational& a, char op, const Rational& b);
  std::size_t count_big_bits() const;
  static int compare(const Rational& a, const Rational& b);

  // The fraction is in lowest terms, and neither part is INT64_MIN.
  std::int64_t numerator_;
  std::int64_t denominator_ = 1;
  std::shared_ptr<const Big> big_;
};

}  // namespace assay::tesl
