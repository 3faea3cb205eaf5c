#pragma once

#include <map>
#include <span>
#include <string_view>

#include "kernel/tesl/linear.h"

/// The mathematical functions that TESL's equations (tag relations) may call, with their domains and their
/// rounding errors. A Ball is a rational `value` with a bound, `radius`, on its rounding error.
namespace assay::tesl {

/// A function that is computed in double precision, unless its exact value is known.
struct MathFunction {
  enum class Domain : std::uint8_t {
    All,
    NonNegative,
    Positive,
    UnitInterval,
    AwayFromPoles,
    AwayFromBranchCut,
    PowerDomain
  };

  /// Returns the value at exact arguments inside the domain, if that value is known to be rational.
  using ExactValue = std::optional<Rational> (*)(const Rational&, const Rational&);

  std::size_t arity;
  double (*compute)(double, double);
  ExactValue exact_value = nullptr;
  Domain domain = Domain::All;
  bool oscillates = false;  ///< It is not monotonic, and |f'| <= 1, as for sin and cos.

  bool is_total() const { return domain == Domain::All || domain == Domain::AwayFromBranchCut; }
  /// Whether the true values of these rounded arguments may be outside the domain. The function must give a
  /// value for them.
  bool is_marginal(std::span<const Ball> arguments) const;

  /// Returns the value as a constant with its rounding error, or the reason why there is no value.
  LinearizedExpression operator()(std::span<const Ball> arguments) const;
};

const std::map<std::string_view, MathFunction>& math_functions();
/// Whether `name` is a function without arguments, such as `pi`.
bool is_constant_name(std::string_view name);

}  // namespace assay::tesl
