#pragma once

#include <map>
#include <span>
#include <string_view>

#include "kernel/tesl/linear.h"

namespace assay::tesl {

/// It is computed in double precision.
struct Function {
  enum class Domain : std::uint8_t { All, NotNegative, Positive, UnitInterval, OffPoles, OffCut, OfPower };

  std::size_t arity;
  double (*compute)(double, double);
  Domain domain = Domain::All;
  bool oscillates = false;     ///< It turns round, but its slope is at most 1.
  bool may_underflow = false;  ///< It may be computed as 0 where it is not.

  /// A constant with its rounding error, or why there is none.
  Reading operator()(std::span<const Ball> arguments) const;
};

const std::map<std::string_view, Function>& functions();

}  // namespace assay::tesl
