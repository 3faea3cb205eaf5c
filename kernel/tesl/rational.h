#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace assay::tesl {

/// An exact number. It is two words for as long as it fits, and GMP's after that.
class Rational {
 public:
  Rational(std::int64_t whole = 0)
      : numerator_(whole) {}  // NOLINT(google-explicit-constructor): it is a number.
  /// "3", "-0.25", "2E-3", "1/3" or "0x1F". Nothing if it is none of those, or has a vast exponent.
  static std::optional<Rational> parse(std::string_view text);
  /// The shortest decimal that rounds to it, if it is finite.
  static std::optional<Rational> near(double value);

  bool is_zero() const { return !big_ && numerator_ == 0; }
  bool is_whole() const { return is_word() || denominator() == 1; }
  /// Whether it is `word()`.
  bool is_word() const { return !big_ && denominator_ == 1; }
  std::int64_t word() const { return numerator_; }
  Rational numerator() const;
  Rational denominator() const;
  Rational floor() const;
  double to_double() const;
  /// Of GMP's numerator and denominator, or 0 if it needs none.
  std::size_t bits() const { return big_ ? big_bits() : 0; }
  /// As a decimal if it has a short one, and else as a fraction.
  std::string spell() const;
  /// Of a whole number: the x from 0 up for which x times this leaves 1 of `modulus`. They have no common
  /// divisor.
  Rational inverse_modulo(const Rational& modulus) const;

  friend Rational operator+(const Rational& a, const Rational& b) {
    std::int64_t sum = 0;
    return a.is_word() && b.is_word() && !__builtin_add_overflow(a.numerator_, b.numerator_, &sum) &&
                   sum != INT64_MIN
               ? sum
               : combine(a, '+', b);
  }
  friend Rational operator-(const Rational& a, const Rational& b) { return a + -b; }
  friend Rational operator*(const Rational& a, const Rational& b) {
    return a.is_word() && a.numerator_ == 1 ? b : combine(a, '*', b);
  }
  /// The divisor must not be zero.
  friend Rational operator/(const Rational& a, const Rational& b) {
    return b.is_word() && b.numerator_ == 1 ? a : combine(a, '/', b);
  }
  Rational operator-() const { return big_ ? combine(*this, '*', -1) : Rational(-numerator_, denominator_); }

  friend std::strong_ordering operator<=>(const Rational& a, const Rational& b) {
    return !a.big_ && !b.big_ && a.denominator_ == b.denominator_ ? a.numerator_ <=> b.numerator_
                                                                  : compare(a, b) <=> 0;
  }
  friend bool operator==(const Rational& a, const Rational& b) { return std::is_eq(a <=> b); }

 private:
  friend class Writer;
  friend class Reader;
  struct Big;

  Rational(std::int64_t numerator, std::int64_t denominator)
      : numerator_(numerator), denominator_(denominator) {}
  static Rational combine(const Rational& a, char op, const Rational& b);
  std::size_t big_bits() const;
  static int compare(const Rational& a, const Rational& b);

  // In lowest terms, and never INT64_MIN.
  std::int64_t numerator_;
  std::int64_t denominator_ = 1;
  std::shared_ptr<const Big> big_;
};

}  // namespace assay::tesl
