#pragma once

#include <algorithm>
#include <optional>
#include <span>

/// Selects among weighted alternatives by pairwise summation and binary descent. The order of the additions
/// is part of the draw protocol, and SumTree and the JIT reproduce it exactly.
namespace assay::simulation {

/// One alternative of a random choice.
struct WeightedAlternative {
  bool enabled = false;
  double weight = 0;  ///< A rate, a probability, or a number of combinations of commands.
};

/// Returns the index of the enabled alternative if there is exactly one. Such a choice takes no draw.
inline std::optional<std::size_t> only_enabled(std::span<const WeightedAlternative> alternatives) {
  if (std::ranges::count_if(alternatives, &WeightedAlternative::enabled) != 1) return std::nullopt;
  return std::ranges::find_if(alternatives, &WeightedAlternative::enabled) - alternatives.begin();
}

/// Sums pairwise, so that a simulator which caches the partial sums gets the same bits.
inline double total_weight(std::span<const WeightedAlternative> alternatives) {
  if (alternatives.size() == 1) return alternatives.front().weight;
  return total_weight(alternatives.first(alternatives.size() / 2)) +
         total_weight(alternatives.subspan(alternatives.size() / 2));
}

/// Returns the index of the alternative that contains `point`, where 0 <= point < total weight. It descends
/// through the same partial sums as `total_weight`. Rounding never selects a disabled alternative.
inline std::size_t select_by_weight(std::span<const WeightedAlternative> alternatives, double point) {
  if (alternatives.size() == 1) return 0;
  const std::span<const WeightedAlternative> left = alternatives.first(alternatives.size() / 2);
  const std::span<const WeightedAlternative> right = alternatives.subspan(left.size());
  const double left_total = total_weight(left);
  if (point < left_total || std::ranges::none_of(right, &WeightedAlternative::enabled))
    return select_by_weight(left, point);
  return left.size() + select_by_weight(right, point - left_total);
}

}  // namespace assay::simulation
