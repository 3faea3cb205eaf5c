#include "kernel/numeric/short_numbers.h"

#include <cmath>

namespace assay::numeric {

std::optional<ShortFraction> as_short_fraction(double value) {
  constexpr long max_term = 10'000;
  // Two operands and their result may each be off by this share, and together still by less than 1e-12.
  constexpr double tolerance = 2e-13;
  for (long denominator = 1; denominator <= max_term; ++denominator) {
    const double scaled = value * static_cast<double>(denominator);
    const double numerator = std::round(scaled);
    if (!(std::abs(numerator) <= max_term)) break;
    if (std::abs(scaled - numerator) <= tolerance * std::abs(numerator))
      return ShortFraction{static_cast<long>(numerator), denominator};
  }
  return std::nullopt;
}

bool has_only_short_fractions(const ir::ExprPool& pool) {
  for (std::uint32_t i = 0; i < pool.size(); ++i) {
    const ir::ExprId id{i};
    const std::optional<double> value = pool.constant_value(id);
    if (value && pool[id].type == ir::Type::Real && !as_short_fraction(*value)) return false;
  }
  return true;
}

}  // namespace assay::numeric
