#pragma once

#include <algorithm>
#include <span>

/// Selects among weighted alternatives by pairwise summation and binary descent. The order of the additions
/// is part of the draw protocol, and SumTree and the JIT reproduce it exactly.
namespace assay::sim {

/// One alternative of a random choice.
struct Share {
  bool open = false;
  double weight = 0;  ///< A rate, a probability, or a number of combinations of commands.
};

/// Sums pairwise, so that a simulator which caches the partial sums gets the same bits.
inline double total(std::span<const Share> shares) {
  if (shares.size() == 1) return shares.front().weight;
  return total(shares.first(shares.size() / 2)) + total(shares.subspan(shares.size() / 2));
}

/// Returns the index of the alternative that contains `point`, where 0 <= point < total weight. It descends
/// through the same partial sums as `total_weight`. Rounding never selects a disabled alternative.
inline std::size_t race(std::span<const Share> shares, double point) {
  if (shares.size() == 1) return 0;
  const std::span<const Share> left = shares.first(shares.size() / 2);
  const std::span<const Share> right = shares.subspan(left.size());
  const double left_total = total(left);
  if (point < left_total || std::ranges::none_of(right, &Share::open)) return race(left, point);
  return left.size() + race(right, point - left_total);
}

}  // namespace assay::sim
