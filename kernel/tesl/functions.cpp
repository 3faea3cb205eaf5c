#include "kernel/tesl/functions.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

namespace assay::tesl {
namespace {

using Domain = Function::Domain;

/// A few units in the last place: the C library is that accurate, and so is the conversion of an argument.
constexpr double last_places = 0x1p-50;
constexpr double tiny = std::numeric_limits<double>::min();

/// The doubles between which an argument lies.
struct Enclosure {
  explicit Enclosure(const Ball& ball = {}) : middle(ball.value.to_double()) {
    const bool is_a_double = ball.value.is_word() && std::abs(middle) < 0x1p53;
    const double radius = ball.radius + (is_a_double ? 0 : last_places * std::abs(middle) + tiny);
    ends = {middle - radius, middle + radius};
  }

  double middle;
  std::array<double, 2> ends{};
};

/// Whether a function that needs `x >= 0`, or `x > 0`, has a value.
Reading::Kind require_sign(const Ball& x, bool admits_zero) {
  if (!x.is_exact() && x.may_be_zero())
    return admits_zero && x.value >= 0 ? Reading::Kind::Linear : Reading::without_value(x);
  return x.value > 0 || (admits_zero && x.value.is_zero()) ? Reading::Kind::Linear : Reading::Kind::Undefined;
}

Reading::Kind check_power(const Ball& base, const Ball& exponent) {
  if (base.may_be_zero() && exponent.value < 0) return Reading::without_value(base);
  if (base.value >= 0 || exponent.value.is_whole()) return Reading::Kind::Linear;
  // An odd root of a negative number exists, though the C library has none.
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
      const Ball& y = arguments[0];
      const bool may_cross =
          !y.is_exact() && y.may_be_zero() && (arguments[1].value < 0 || arguments[1].may_be_zero());
      return may_cross ? Reading::Kind::Unclear : Reading::Kind::Linear;
    }
    case Domain::OfPower: return check_power(arguments[0], arguments[1]);
  }
  return Reading::Kind::Linear;
}

}  // namespace

Reading Function::operator()(std::span<const Ball> arguments) const {
  if (const Reading::Kind kind = check_domain(domain, arguments); kind != Reading::Kind::Linear)
    return {kind};
  Enclosure x(arity > 0 ? arguments[0] : Ball{});
  Enclosure y(arity > 1 ? arguments[1] : Ball{});
  for (double& end : x.ends) {
    if (domain == Domain::UnitInterval) end = std::clamp(end, -1.0, 1.0);
    if (domain == Domain::NotNegative || (domain == Domain::OfPower && x.middle >= 0))
      end = std::max(end, 0.0);
  }
  if (domain == Domain::OfPower && x.middle < 0) y.ends = {y.middle, y.middle};  // It is whole.
  const double value = compute(x.middle, y.middle);
  double radius = oscillates ? x.ends[1] - x.middle : 0;
  for (const double a : x.ends) {
    for (const double b : y.ends) radius = std::max(std::abs(compute(a, b) - value), radius);
  }
  radius += last_places * std::abs(value) + (may_underflow ? tiny : 0);
  const std::optional<Rational> midpoint = Rational::near(value);
  return midpoint && std::isfinite(radius) ? Reading{Reading::Kind::Linear, {{*midpoint, radius}}}
                                           : Reading{Reading::Kind::Unclear};
}

const std::map<std::string_view, Function>& functions() {
  using enum Function::Domain;
  static const std::map<std::string_view, Function> all{
      {"pi", {0, [](double, double) { return std::numbers::pi; }}},
      {"e", {0, [](double, double) { return std::numbers::e; }}},
      {"sqrt", {1, [](double x, double) { return std::sqrt(x); }, NotNegative}},
      {"sin", {1, [](double x, double) { return std::sin(x); }, All, true}},
      {"cos", {1, [](double x, double) { return std::cos(x); }, All, true}},
      {"tan", {1, [](double x, double) { return std::tan(x); }, OffPoles}},
      {"asin", {1, [](double x, double) { return std::asin(x); }, UnitInterval}},
      {"acos", {1, [](double x, double) { return std::acos(x); }, UnitInterval}},
      {"atan", {1, [](double x, double) { return std::atan(x); }}},
      {"atan2", {2, [](double y, double x) { return std::atan2(y, x); }, OffCut}},
      {"exp", {1, [](double x, double) { return std::exp(x); }, All, false, true}},
      {"pow", {2, [](double x, double y) { return std::pow(x, y); }, OfPower, false, true}},
      {"ln", {1, [](double x, double) { return std::log(x); }, Positive}},
      {"log10", {1, [](double x, double) { return std::log10(x); }, Positive}},
      {"sinh", {1, [](double x, double) { return std::sinh(x); }}},
      {"cosh", {1, [](double x, double) { return std::cosh(x); }}},
      {"tanh", {1, [](double x, double) { return std::tanh(x); }}},
  };
  return all;
}

}  // namespace assay::tesl
