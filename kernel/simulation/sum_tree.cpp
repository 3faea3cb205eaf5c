#include "kernel/simulation/sum_tree.h"

#include <algorithm>
#include <bit>

namespace assay::simulation {

SumTree::SumTree(std::size_t alternatives)
    : alternatives_(alternatives),
      leaves_(static_cast<Leaf>(std::bit_ceil(alternatives))),
      sums_(2 * std::size_t{leaves_}) {}

SumTree::Leaf SumTree::leaf_of(std::size_t alternative) const {
  Leaf leaf = 0;
  std::size_t count = alternatives_;
  for (Leaf width = leaves_ / 2; width > 0; width /= 2) {
    const std::size_t on_the_left = count / 2;
    if (alternative < on_the_left) {
      count = on_the_left;
    } else {
      leaf += width;
      alternative -= on_the_left;
      count -= on_the_left;
    }
  }
  return leaf;
}

void SumTree::update_sums() {
  if (changed_.size() < max_tracked_changes()) {
    for (const Leaf leaf : changed_) {
      std::size_t node = leaves_ + leaf;
      for (double sum = sums_[node]; node > 1; node /= 2) sums_[node / 2] = sum += sums_[node ^ 1U];
    }
  } else {
    for (std::size_t node = leaves_ - 1; node > 0; --node)
      sums_[node] = sums_[2 * node] + sums_[2 * node + 1];
  }
  changed_.clear();
}

SumTree::Leaf SumTree::select_by_weight(double point) const {
  if (enabled_count_ == 1) return enabled_leaves_xor_;
  // The descent is branch-free, because branches would be mispredicted half the time. Compared as unsigned
  // integers, non-negative doubles keep their order and negative ones are greater than all of them.
  std::size_t node = 1;
  for (auto rest = std::bit_cast<std::uint64_t>(point); node < leaves_;) {
    __builtin_prefetch(&sums_[(8 * node) & (2 * leaves_ - 1)]);
    const double left = sums_[2 * node];
    node = 2 * node + static_cast<std::size_t>(rest >= std::bit_cast<std::uint64_t>(left));
    rest = std::min(rest, std::bit_cast<std::uint64_t>(std::bit_cast<double>(rest) - left));
  }
  if (sums_[node] != 0) return static_cast<Leaf>(node - leaves_);
  // Rounding led to a disabled subtree. Descend again and avoid such subtrees.
  for (node = 1; node < leaves_;) {
    node *= 2;
    if (point >= sums_[node] && sums_[node + 1] != 0) point -= sums_[node++];
  }
  return static_cast<Leaf>(node - leaves_);
}

}  // namespace assay::simulation
