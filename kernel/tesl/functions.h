#pragma once

#include <map>
#include <span>
#include <string_view>

#include "kernel/tesl/linear.h"

namespace assay::tesl {

/// It is computed in double precision.
struct Function {
  enum class Domain : std::uint8_t { All, NotNegative, Positive, UnitInterval, OffPoles, OffCut, OfPower };

  /// The value at exact arguments of the domain, where that is known to be rational.
  using ExactValue = std::optional<Rational> (*)(const Rational&, const Rational&);

  std::size_t arity;
  double (*compute)(double, double);
  ExactValue exact_value = nullptr;
  Domain domain = Domain::All;
  bool oscillates = false;  ///< It turns round, but its slope is at most 1.

  bool is_total() const { return domain == Domain::All || domain == Domain::OffCut; }
  /// Of arguments at which it gives a value: whether their true values may be outside its domain.
  bool is_marginal(std::span<const Ball> arguments) const;

  /// A constant with its rounding error, or why there is none.
  Reading operator()(std::span<const Ball> arguments) const;
};

const std::map<std::string_view, Function>& functions();
/// Whether a function of that name takes no arguments.
bool names_constant(std::string_view name);

}  // namespace assay::tesl
