#include "kernel/tesl/functions.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

namespace assay::tesl {
namespace {

using Domain = Function::Domain;

/// A few units in the last place. This bounds the relative error of the C library, and of converting an
/// argument to a double.
constexpr double last_places = 0x1p-50;
constexpr double tiny = std::numeric_limits<double>::min();

/// An interval of doubles that contains an argument.
struct Enclosure {
  explicit Enclosure(const Ball& ball = {}) : middle(ball.value.to_double()) {
    const bool is_a_double = ball.value.is_word() && std::abs(middle) < 0x1p53;
    const double radius = ball.radius + (is_a_double ? 0 : last_places * std::abs(middle) + tiny);
    ends = {middle - radius, middle + radius};
  }

  double middle;
  std::array<double, 2> ends{};
};

bool has_unclear_sign(const Ball& x) { return !x.is_exact() && x.may_be_zero(); }

/// Checks the domain of a function that needs `x >= 0` (with `admits_zero`) or `x > 0`.
Reading::Kind require_sign(const Ball& x, bool admits_zero) {
  if (has_unclear_sign(x))
    return admits_zero && x.value >= 0 ? Reading::Kind::Linear : Reading::without_value(x);
  return x.value > 0 || (admits_zero && x.value.is_zero()) ? Reading::Kind::Linear : Reading::Kind::Undefined;
}

Reading::Kind check_power(const Ball& base, const Ball& exponent) {
  if (base.may_be_zero() && exponent.value < 0) return Reading::without_value(base);
  if (base.value >= 0 || exponent.value.is_whole()) return Reading::Kind::Linear;
  // An odd root of a negative number exists, although the C library cannot compute it.
  const bool is_even_root = exponent.is_exact() && (exponent.value.denominator() / 2).is_whole();
  return is_even_root && !base.may_be_zero() ? Reading::Kind::Undefined : Reading::Kind::Unclear;
}

Reading::Kind check_domain(Domain domain, std::span<const Ball> arguments) {
  switch (domain) {
    case Domain::All: break;
    case Domain::NotNegative: return require_sign(arguments[0], true);
    case Domain::Positive: return require_sign(arguments[0], false);
    case Domain::UnitInterval:
      return std::max(require_sign(Ball{1} - arguments[0], true), require_sign(Ball{1} + arguments[0], true));
    case Domain::OffPoles: {
      const auto [low, high] = Enclosure(arguments[0]).ends;
      return high - low < 1 && std::tan(low) <= std::tan(high) ? Reading::Kind::Linear
                                                               : Reading::Kind::Unclear;
    }
    case Domain::OffCut: {
      const bool may_cross =
          has_unclear_sign(arguments[0]) && (arguments[1].value < 0 || arguments[1].may_be_zero());
      return may_cross ? Reading::Kind::Unclear : Reading::Kind::Linear;
    }
    case Domain::OfPower: return check_power(arguments[0], arguments[1]);
  }
  return Reading::Kind::Linear;
}

/// Returns the exact power, or nothing unless the exponent is an integer and the result is small enough.
std::optional<Rational> whole_power(const Rational& base, const Rational& exponent) {
  constexpr std::int64_t most_factors = 200;
  constexpr std::size_t most_bits = 200;
  if (!exponent.is_word() || std::abs(exponent.word()) > most_factors) return std::nullopt;
  Rational power = 1;
  for (std::int64_t factors = std::abs(exponent.word()); factors > 0; --factors) {
    power = power * base;
    if (power.bits() > most_bits) return std::nullopt;
  }
  return exponent < 0 ? 1 / power : power;
}

std::optional<Rational> whole_root(const Rational& whole, const Rational& degree) {
  if (degree == 1) return whole;
  const std::optional<Rational> root =
      Rational::near(std::round(std::pow(whole.to_double(), 1 / degree.to_double())));
  return root && whole_power(*root, degree) == whole ? root : std::nullopt;
}

std::optional<Rational> exact_power(const Rational& base, const Rational& exponent) {
  if (base == 1 || (base.is_zero() && exponent > 0)) return base;
  const std::optional<Rational> top = whole_root(base.numerator(), exponent.denominator());
  const std::optional<Rational> bottom = whole_root(base.denominator(), exponent.denominator());
  return top && bottom ? whole_power(*top / *bottom, exponent.numerator()) : std::nullopt;
}

std::optional<Rational> exact_sqrt(const Rational& x, const Rational& /*unused*/) {
  return exact_power(x, Rational{1} / 2);
}

std::optional<Rational> exact_log10(const Rational& x, const Rational& /*unused*/) {
  const std::optional<Rational> exponent = Rational::near(std::round(std::log10(x.to_double())));
  return exponent && whole_power(10, *exponent) == x ? exponent : std::nullopt;
}

std::optional<Rational> exact_atan2(const Rational& y, const Rational& x) {
  return y.is_zero() && x >= 0 ? std::optional(y) : std::nullopt;
}

/// By the Lindemann-Weierstrass theorem, each of the other functions has a rational value at only one
/// rational argument: f(X) = Y.
template <int X, int Y>
std::optional<Rational> only_at(const Rational& x, const Rational& /*unused*/) {
  return x == X ? std::optional<Rational>(Y) : std::nullopt;
}

}  // namespace

bool Function::is_marginal(std::span<const Ball> arguments) const {
  const Ball& x = arguments[0];
  if (domain == Domain::UnitInterval) return has_unclear_sign(Ball{1} - x) || has_unclear_sign(Ball{1} + x);
  if (domain != Domain::OfPower) return domain == Domain::NotNegative && has_unclear_sign(x);
  const Ball& exponent = arguments[1];
  if (exponent.is_exact() && exponent.value.is_whole()) return false;
  return x.value < 0 || has_unclear_sign(x) || (x.value.is_zero() && has_unclear_sign(exponent));
}

Reading Function::operator()(std::span<const Ball> arguments) const {
  if (const Reading::Kind kind = check_domain(domain, arguments); kind != Reading::Kind::Linear)
    return {kind};
  if (exact_value != nullptr && std::ranges::all_of(arguments, &Ball::is_exact)) {
    if (const std::optional<Rational> exact = exact_value(arguments[0].value, arguments[1].value))
      return {Reading::Kind::Linear, {*exact}};
  }
  Enclosure x(arity > 0 ? arguments[0] : Ball{});
  Enclosure y(arity > 1 ? arguments[1] : Ball{});
  for (double& end : x.ends) {
    if (domain == Domain::UnitInterval) end = std::clamp(end, -1.0, 1.0);
    if (domain == Domain::NotNegative || (domain == Domain::OfPower && x.middle >= 0))
      end = std::max(end, 0.0);
  }
  // The exponent must be an integer here.
  if (domain == Domain::OfPower && x.middle < 0) y.ends = {y.middle, y.middle};
  const double value = compute(x.middle, y.middle);
  double radius = oscillates ? x.ends[1] - x.middle : 0;
  for (const double a : x.ends) {
    for (const double b : y.ends) radius = std::max(std::abs(compute(a, b) - value), radius);
  }
  radius += last_places * std::abs(value) + tiny;
  const std::optional<Rational> midpoint = Rational::near(value);
  return midpoint && std::isfinite(radius) ? Reading{Reading::Kind::Linear, {{*midpoint, radius}}}
                                           : Reading{Reading::Kind::Unclear};
}

const std::map<std::string_view, Function>& functions() {
  using enum Function::Domain;
  static const std::map<std::string_view, Function> all{
      {"pi", {0, [](double, double) { return std::numbers::pi; }}},
      {"e", {0, [](double, double) { return std::numbers::e; }}},
      {"sqrt", {1, [](double x, double) { return std::sqrt(x); }, exact_sqrt, NotNegative}},
      {"sin", {1, [](double x, double) { return std::sin(x); }, only_at<0, 0>, All, true}},
      {"cos", {1, [](double x, double) { return std::cos(x); }, only_at<0, 1>, All, true}},
      {"tan", {1, [](double x, double) { return std::tan(x); }, only_at<0, 0>, OffPoles}},
      {"asin", {1, [](double x, double) { return std::asin(x); }, only_at<0, 0>, UnitInterval}},
      {"acos", {1, [](double x, double) { return std::acos(x); }, only_at<1, 0>, UnitInterval}},
      {"atan", {1, [](double x, double) { return std::atan(x); }, only_at<0, 0>}},
      {"atan2", {2, [](double y, double x) { return std::atan2(y, x); }, exact_atan2, OffCut}},
      {"exp", {1, [](double x, double) { return std::exp(x); }, only_at<0, 1>}},
      {"pow", {2, [](double x, double y) { return std::pow(x, y); }, exact_power, OfPower}},
      {"ln", {1, [](double x, double) { return std::log(x); }, only_at<1, 0>, Positive}},
      {"log10", {1, [](double x, double) { return std::log10(x); }, exact_log10, Positive}},
      {"sinh", {1, [](double x, double) { return std::sinh(x); }, only_at<0, 0>}},
      {"cosh", {1, [](double x, double) { return std::cosh(x); }, only_at<0, 1>}},
      {"tanh", {1, [](double x, double) { return std::tanh(x); }, only_at<0, 0>}},
  };
  return all;
}

bool names_constant(std::string_view name) {
  const auto found = functions().find(name);
  return found != functions().end() && found->second.arity == 0;
}

}  // namespace assay::tesl
