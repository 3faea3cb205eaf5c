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

bool has_only_short_numerals(std::string_view text) {
  constexpr unsigned max_digits = 8;
  const auto is_digit = [&](std::size_t i) { return i < text.size() && text[i] >= '0' && text[i] <= '9'; };
  unsigned digits = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view next = text.substr(i, 2);
    if (digits > 0 && (next == "e-" || next == "E-") && is_digit(i + 2) && is_digit(i + 3)) return false;
    if (is_digit(i)) {
      if (++digits > max_digits) return false;
    } else if (text[i] != '.' || next == "..") {
      digits = 0;
    }
  }
  return true;
}

}  // namespace assay::numeric
