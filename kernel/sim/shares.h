#pragma once

#include <algorithm>
#include <span>

namespace assay::sim {

/// Something to choose from.
struct Share {
  bool open = false;
  double weight = 0;  ///< A rate, a probability, or a number of combinations of commands.
};

/// By halves, so that an engine which keeps the partial sums can get the same bits.
inline double total(std::span<const Share> shares) {
  if (shares.size() == 1) return shares.front().weight;
  return total(shares.first(shares.size() / 2)) + total(shares.subspan(shares.size() / 2));
}

/// The share that `point` falls in, by way of the same halves. Rounding never leads to a closed one.
inline std::size_t race(std::span<const Share> shares, double point) {
  if (shares.size() == 1) return 0;
  const std::span<const Share> left = shares.first(shares.size() / 2);
  const std::span<const Share> right = shares.subspan(left.size());
  const double left_total = total(left);
  if (point < left_total || std::ranges::none_of(right, &Share::open)) return race(left, point);
  return left.size() + race(right, point - left_total);
}

}  // namespace assay::sim
