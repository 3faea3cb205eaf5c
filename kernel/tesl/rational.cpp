#include "kernel/tesl/rational.h"

#include <fmt/format.h>
#include <gmpxx.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

namespace assay::tesl {
namespace {

constexpr int max_exponent = 9999;
constexpr unsigned max_decimals = 30;

mpz_class power_of_ten(unsigned exponent) {
  mpz_class power;
  mpz_ui_pow_ui(power.get_mpz_t(), 10, exponent);
  return power;
}

bool are_digits(std::string_view text, int base = 10) {
  return !text.empty() && std::ranges::all_of(text, [&](unsigned char c) {
    return (base == 10 ? std::isdigit(c) : std::isxdigit(c)) != 0;
  });
}

}  // namespace

struct Rational::Big {
  mpq_class value;

  static mpq_class to_mpq(const Rational& number) {
    return number.big_ ? number.big_->value : mpq_class(number.numerator_, number.denominator_);
  }

  static Rational to_rational(mpq_class value) {
    const mpz_class& top = value.get_num();
    if (top.fits_slong_p() && top != INT64_MIN && value.get_den().fits_slong_p())
      return {top.get_si(), value.get_den().get_si()};
    Rational big;
    big.big_ = std::make_shared<const Big>(Big{std::move(value)});
    return big;
  }
};

Rational Rational::combine(const Rational& a, char op, const Rational& b) {
  if (!a.big_ && !b.big_) {
    std::int64_t top = 0;
    std::int64_t more = 0;
    std::int64_t bottom = 0;
    const bool overflows =
        __builtin_mul_overflow(a.numerator_, op == '*' ? b.numerator_ : b.denominator_, &top) ||
        __builtin_mul_overflow(op == '+' ? b.numerator_ : 0, a.denominator_, &more) ||
        __builtin_add_overflow(top, more, &top) ||
        __builtin_mul_overflow(a.denominator_, op == '/' ? b.numerator_ : b.denominator_, &bottom);
    if (!overflows && top != INT64_MIN && bottom != INT64_MIN) {
      if (bottom == 1) return top;
      const std::int64_t common = std::gcd(top % bottom, bottom) * (bottom < 0 ? -1 : 1);
      return {top / common, bottom / common};
    }
  }
  if (op == '+') return Big::to_rational(Big::to_mpq(a) + Big::to_mpq(b));
  return op == '*' ? Big::to_rational(Big::to_mpq(a) * Big::to_mpq(b))
                   : Big::to_rational(Big::to_mpq(a) / Big::to_mpq(b));
}

int Rational::compare(const Rational& a, const Rational& b) {
  if (a.big_ || b.big_) return cmp(Big::to_mpq(a), Big::to_mpq(b));
  __extension__ using Wide = __int128;
  const Wide difference = Wide{a.numerator_} * b.denominator_ - Wide{b.numerator_} * a.denominator_;
  return static_cast<int>(difference > 0) - static_cast<int>(difference < 0);
}

std::optional<Rational> Rational::parse(std::string_view text) {
  const bool is_negative = text.starts_with('-') || text.starts_with('~');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  mpq_class value;
  if (const std::size_t slash = text.find('/'); slash != std::string_view::npos) {
    if (!are_digits(text.substr(0, slash)) || !are_digits(text.substr(slash + 1))) return std::nullopt;
    value.set_str(std::string(text), 10);
    if (value.get_den() == 0) return std::nullopt;
  } else if (text.starts_with("0x")) {
    if (!are_digits(text.substr(2), 16)) return std::nullopt;
    value.set_str(std::string(text.substr(2)), 16);
  } else {
    int exponent = 0;
    if (const std::size_t e = text.find_first_of("eE"); e != std::string_view::npos) {
      const std::string_view written = text.substr(e + (text.substr(e + 1).starts_with('+') ? 2 : 1));
      const auto [end, error] = std::from_chars(written.begin(), written.end(), exponent);
      if (error != std::errc{} || end != written.end() || exponent > max_exponent || exponent < -max_exponent)
        return std::nullopt;
      text = text.substr(0, e);
    }
    std::string digits(text);
    if (const std::size_t point = digits.find('.'); point != std::string::npos)
      exponent -= static_cast<int>(digits.erase(point, 1).size() - point);
    if (!are_digits(digits)) return std::nullopt;
    value = mpq_class(mpz_class(digits, 10) * power_of_ten(std::max(exponent, 0)),
                      power_of_ten(std::max(-exponent, 0)));
  }
  value.canonicalize();
  return Big::to_rational(is_negative ? mpq_class(-value) : value);
}

std::optional<Rational> Rational::from_double(double value) {
  return std::isfinite(value) ? parse(fmt::format("{}", value)) : std::nullopt;
}

Rational Rational::numerator() const { return big_ ? Big::to_rational(big_->value.get_num()) : numerator_; }
Rational Rational::denominator() const {
  return big_ ? Big::to_rational(big_->value.get_den()) : denominator_;
}

Rational Rational::floor() const {
  if (!big_) return numerator_ / denominator_ - (numerator_ % denominator_ < 0 ? 1 : 0);
  mpz_class whole;
  mpz_fdiv_q(whole.get_mpz_t(), big_->value.get_num_mpz_t(), big_->value.get_den_mpz_t());
  return Big::to_rational(whole);
}

double Rational::to_double() const {
  return big_ ? big_->value.get_d() : static_cast<double>(numerator_) / static_cast<double>(denominator_);
}

std::size_t Rational::count_big_bits() const {
  return mpz_sizeinbase(big_->value.get_num_mpz_t(), 2) + mpz_sizeinbase(big_->value.get_den_mpz_t(), 2);
}

std::string Rational::to_string() const {
  if (is_int64()) return std::to_string(numerator_);
  const mpq_class value = Big::to_mpq(*this);
  static const mpz_class scale = power_of_ten(max_decimals);
  if (value.get_den() == 1 || scale % value.get_den() != 0) return value.get_str();
  std::string digits = mpz_class(abs(value.get_num()) * scale / value.get_den()).get_str();
  digits.insert(0, std::max<std::size_t>(max_decimals + 1, digits.size()) - digits.size(), '0');
  digits.insert(digits.size() - max_decimals, ".");
  return (value < 0 ? "-" : "") + digits.substr(0, digits.find_last_not_of('0') + 1);
}

Rational Rational::inverse_modulo(const Rational& modulus) const {
  mpz_class inverse;
  mpz_invert(inverse.get_mpz_t(), Big::to_mpq(*this).get_num_mpz_t(), Big::to_mpq(modulus).get_num_mpz_t());
  return Big::to_rational(inverse);
}

}  // namespace assay::tesl
