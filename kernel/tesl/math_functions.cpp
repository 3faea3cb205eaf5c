#include "kernel/tesl/math_functions.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

namespace assay::tesl {
namespace {

using Domain = MathFunction::Domain;

/// A few units in the last place. This bounds the relative error of the C library, and of converting an
/// argument to a double.
constexpr double max_relative_error = 0x1p-50;
constexpr double min_normal = std::numeric_limits<double>::min();

/// An interval of doubles that contains an argument.
struct Enclosure {
  explicit Enclosure(const Ball& ball = {}) : middle(ball.value.to_double()) {
    const bool is_a_double = ball.value.is_int64() && std::abs(middle) < 0x1p53;
    const double radius =
        ball.radius + (is_a_double ? 0 : max_relative_error * std::abs(middle) + min_normal);
    ends = {middle - radius, middle + radius};
  }

  double middle;
  std::array<double, 2> ends{};
};

bool has_uncertain_sign(const Ball& x) { return !x.is_exact() && x.may_be_zero(); }

/// Checks the domain of a function that needs `x >= 0` (with `admits_zero`) or `x > 0`.
LinearizedExpression::Kind require_sign(const Ball& x, bool admits_zero) {
  if (has_uncertain_sign(x))
    return admits_zero && x.value >= 0 ? LinearizedExpression::Kind::Linear
                                       : LinearizedExpression::kind_if_zero(x);
  return x.value > 0 || (admits_zero && x.value.is_zero()) ? LinearizedExpression::Kind::Linear
                                                           : LinearizedExpression::Kind::Undefined;
}

LinearizedExpression::Kind check_power(const Ball& base, const Ball& exponent) {
  if (base.may_be_zero() && exponent.value < 0) return LinearizedExpression::kind_if_zero(base);
  if (base.value >= 0 || exponent.value.is_integer()) return LinearizedExpression::Kind::Linear;
  // An odd root of a negative number exists, although the C library cannot compute it.
  const bool is_even_root = exponent.is_exact() && (exponent.value.denominator() / 2).is_integer();
  return is_even_root && !base.may_be_zero() ? LinearizedExpression::Kind::Undefined
                                             : LinearizedExpression::Kind::Unknown;
}

LinearizedExpression::Kind check_domain(Domain domain, std::span<const Ball> arguments) {
  switch (domain) {
    case Domain::All: break;
    case Domain::NonNegative: return require_sign(arguments[0], true);
    case Domain::Positive: return require_sign(arguments[0], false);
    case Domain::UnitInterval:
      return std::max(require_sign(Ball{1} - arguments[0], true), require_sign(Ball{1} + arguments[0], true));
    case Domain::AwayFromPoles: {
      const auto [low, high] = Enclosure(arguments[0]).ends;
      return high - low < 1 && std::tan(low) <= std::tan(high) ? LinearizedExpression::Kind::Linear
                                                               : LinearizedExpression::Kind::Unknown;
    }
    case Domain::AwayFromBranchCut: {
      const bool may_cross =
          has_uncertain_sign(arguments[0]) && (arguments[1].value < 0 || arguments[1].may_be_zero());
      return may_cross ? LinearizedExpression::Kind::Unknown : LinearizedExpression::Kind::Linear;
    }
    case Domain::PowerDomain: return check_power(arguments[0], arguments[1]);
  }
  return LinearizedExpression::Kind::Linear;
}

/// Returns the exact power, or nothing unless the exponent is an integer and the result is small enough.
std::optional<Rational> integer_power(const Rational& base, const Rational& exponent) {
  constexpr std::int64_t max_factors = 200;
  constexpr std::size_t max_bits = 200;
  if (!exponent.is_int64() || std::abs(exponent.to_int64()) > max_factors) return std::nullopt;
  Rational power = 1;
  for (std::int64_t factors = std::abs(exponent.to_int64()); factors > 0; --factors) {
    power = power * base;
    if (power.big_bit_count() > max_bits) return std::nullopt;
  }
  return exponent < 0 ? 1 / power : power;
}

std::optional<Rational> integer_root(const Rational& whole, const Rational& degree) {
  if (degree == 1) return whole;
  const std::optional<Rational> root =
      Rational::from_double(std::round(std::pow(whole.to_double(), 1 / degree.to_double())));
  return root && integer_power(*root, degree) == whole ? root : std::nullopt;
}

std::optional<Rational> exact_power(const Rational& base, const Rational& exponent) {
  if (base == 1 || (base.is_zero() && exponent > 0)) return base;
  const std::optional<Rational> numerator_root = integer_root(base.numerator(), exponent.denominator());
  const std::optional<Rational> denominator_root = integer_root(base.denominator(), exponent.denominator());
  return numerator_root && denominator_root
             ? integer_power(*numerator_root / *denominator_root, exponent.numerator())
             : std::nullopt;
}

std::optional<Rational> exact_sqrt(const Rational& x, const Rational& /*unused*/) {
  return exact_power(x, Rational{1} / 2);
}

std::optional<Rational> exact_log10(const Rational& x, const Rational& /*unused*/) {
  const std::optional<Rational> exponent = Rational::from_double(std::round(std::log10(x.to_double())));
  return exponent && integer_power(10, *exponent) == x ? exponent : std::nullopt;
}

std::optional<Rational> exact_atan2(const Rational& y, const Rational& x) {
  return y.is_zero() && x >= 0 ? std::optional(y) : std::nullopt;
}

/// By the Lindemann-Weierstrass theorem, each of the other functions has a rational value at only one
/// rational argument: f(X) = Y.
template <int X, int Y>
std::optional<Rational> rational_only_at(const Rational& x, const Rational& /*unused*/) {
  return x == X ? std::optional<Rational>(Y) : std::nullopt;
}

}  // namespace

bool MathFunction::is_marginal(std::span<const Ball> arguments) const {
  const Ball& x = arguments[0];
  if (domain == Domain::UnitInterval)
    return has_uncertain_sign(Ball{1} - x) || has_uncertain_sign(Ball{1} + x);
  if (domain != Domain::PowerDomain) return domain == Domain::NonNegative && has_uncertain_sign(x);
  const Ball& exponent = arguments[1];
  if (exponent.is_exact() && exponent.value.is_integer()) return false;
  return x.value < 0 || has_uncertain_sign(x) || (x.value.is_zero() && has_uncertain_sign(exponent));
}

LinearizedExpression MathFunction::operator()(std::span<const Ball> arguments) const {
  if (const LinearizedExpression::Kind kind = check_domain(domain, arguments);
      kind != LinearizedExpression::Kind::Linear)
    return {kind};
  if (exact_value != nullptr && std::ranges::all_of(arguments, &Ball::is_exact)) {
    if (const std::optional<Rational> exact = exact_value(arguments[0].value, arguments[1].value))
      return {LinearizedExpression::Kind::Linear, {*exact}};
  }
  Enclosure x(arity > 0 ? arguments[0] : Ball{});
  Enclosure y(arity > 1 ? arguments[1] : Ball{});
  for (double& end : x.ends) {
    if (domain == Domain::UnitInterval) end = std::clamp(end, -1.0, 1.0);
    if (domain == Domain::NonNegative || (domain == Domain::PowerDomain && x.middle >= 0))
      end = std::max(end, 0.0);
  }
  // The exponent must be an integer here.
  if (domain == Domain::PowerDomain && x.middle < 0) y.ends = {y.middle, y.middle};
  const double value = compute(x.middle, y.middle);
  double radius = oscillates ? x.ends[1] - x.middle : 0;
  for (const double a : x.ends) {
    for (const double b : y.ends) radius = std::max(std::abs(compute(a, b) - value), radius);
  }
  radius += max_relative_error * std::abs(value) + min_normal;
  const std::optional<Rational> midpoint = Rational::from_double(value);
  return midpoint && std::isfinite(radius)
             ? LinearizedExpression{LinearizedExpression::Kind::Linear, {{*midpoint, radius}}}
             : LinearizedExpression{LinearizedExpression::Kind::Unknown};
}

const std::map<std::string_view, MathFunction>& math_functions() {
  using enum MathFunction::Domain;
  static const std::map<std::string_view, MathFunction> all{
      {"pi", {0, [](double, double) { return std::numbers::pi; }}},
      {"e", {0, [](double, double) { return std::numbers::e; }}},
      {"sqrt", {1, [](double x, double) { return std::sqrt(x); }, exact_sqrt, NonNegative}},
      {"sin", {1, [](double x, double) { return std::sin(x); }, rational_only_at<0, 0>, All, true}},
      {"cos", {1, [](double x, double) { return std::cos(x); }, rational_only_at<0, 1>, All, true}},
      {"tan", {1, [](double x, double) { return std::tan(x); }, rational_only_at<0, 0>, AwayFromPoles}},
      {"asin", {1, [](double x, double) { return std::asin(x); }, rational_only_at<0, 0>, UnitInterval}},
      {"acos", {1, [](double x, double) { return std::acos(x); }, rational_only_at<1, 0>, UnitInterval}},
      {"atan", {1, [](double x, double) { return std::atan(x); }, rational_only_at<0, 0>}},
      {"atan2", {2, [](double y, double x) { return std::atan2(y, x); }, exact_atan2, AwayFromBranchCut}},
      {"exp", {1, [](double x, double) { return std::exp(x); }, rational_only_at<0, 1>}},
      {"pow", {2, [](double x, double y) { return std::pow(x, y); }, exact_power, PowerDomain}},
      {"ln", {1, [](double x, double) { return std::log(x); }, rational_only_at<1, 0>, Positive}},
      {"log10", {1, [](double x, double) { return std::log10(x); }, exact_log10, Positive}},
      {"sinh", {1, [](double x, double) { return std::sinh(x); }, rational_only_at<0, 0>}},
      {"cosh", {1, [](double x, double) { return std::cosh(x); }, rational_only_at<0, 1>}},
      {"tanh", {1, [](double x, double) { return std::tanh(x); }, rational_only_at<0, 0>}},
  };
  return all;
}

bool is_constant_name(std::string_view name) {
  const auto found = math_functions().find(name);
  return found != math_functions().end() && found->second.arity == 0;
}

}  // namespace assay::tesl
