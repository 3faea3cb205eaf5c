#include "kernel/numeric/rounding_margin.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "kernel/numeric/query_checker.h"

namespace assay::numeric {
namespace {

/// Whether the double is what 1 - d gives for a decimal d, and is not itself such a decimal. This also finds
/// a difference in the setting of a constant, whose operands never reach the pool.
bool is_complement_of_decimal(double value) {
  const auto is_decimal = [](double x) { return std::round(x * 1e12) / 1e12 == x; };
  return 1 - (1 - value) == value && is_decimal(1 - value) && !is_decimal(value);
}

/// Returns the greatest factor by which a folded difference is smaller than its operands. The pool keeps
/// those operands, before their result. It is enough to try each constant with its neighbours and with 1.
double greatest_cancellation(const ir::ExprPool& pool) {
  std::set<double> earlier;
  std::map<double, double> operand_of_difference;
  double greatest = 1;
  for (std::uint32_t i = 0; i < pool.size(); ++i) {
    const ir::ExprId id{i};
    const double value = std::abs(pool.constant_value(id).value_or(0));
    if (pool[id].type != ir::Type::Real || value == 0 || !std::isfinite(value)) continue;
    if (const auto found = operand_of_difference.find(value); found != operand_of_difference.end())
      greatest = std::max(greatest, found->second / value);
    if (is_complement_of_decimal(value)) greatest = std::max(greatest, 1 / value);
    const auto pair_with = [&](double other) {
      double& operand = operand_of_difference[std::abs(value - other)];
      operand = std::max({operand, value, other});
    };
    const auto place = earlier.insert(value).first;
    if (place != earlier.begin()) pair_with(*std::prev(place));
    if (std::next(place) != earlier.end()) pair_with(*std::next(place));
    pair_with(1);
  }
  return greatest;
}

}  // namespace

RoundingMargin::RoundingMargin(const ir::ExprPool& pool, const logic::Query& query)
    : is_probability_(is_probability(query)) {
  // This covers a difference like 1 - 0.9999 that depends on the state, which the pool does not show.
  constexpr double min_share = 1e-11;
  // The value may be a product of several probabilities that are each off in the same direction.
  constexpr double factors = 16;
  const std::optional<Threshold>& threshold = query.threshold;
  if (threshold && threshold->bound != 0 && (!is_probability_ || threshold->bound != 1))
    share_ = std::clamp(factors * unit_roundoff * greatest_cancellation(pool), min_share, 1.0);
}

Bounds RoundingMargin::widen(const Bounds& value) const {
  if (share_ == 0 || value.is_point()) return value;
  // Relative errors of the steps change a probability and its complement by like shares. The second term is
  // for the rounding of the threshold.
  const auto margin = [&](double end) {
    if (!std::isfinite(end)) return 0.0;
    return share_ * std::abs(is_probability_ ? std::min(end, 1 - end) : end) +
           2 * unit_roundoff * std::abs(end);
  };
  return {value.lower - margin(value.lower), value.upper + margin(value.upper)};
}

}  // namespace assay::numeric
