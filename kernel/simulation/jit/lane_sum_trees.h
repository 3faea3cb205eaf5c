#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "kernel/simulation/jit/frame_layout.h"
#include "kernel/simulation/sum_tree.h"

namespace assay::jit {

/// One tree of partial sums, like simulation::SumTree, for each SIMD lane (each run) of the sparse stepping
/// method. These trees take no shortcut that needs a branch, because the processor would mispredict it.
/// Without branches, it can overlap the work of the lanes.
class LaneSumTrees {
 public:
  using Leaf = simulation::SumTree::Leaf;

  LaneSumTrees(std::size_t trees, Leaf leaves) : leaves_(leaves), sums_(trees * stride()) {}

  double total(std::size_t tree) const { return sums_[tree * stride() + 1]; }
  void copy(std::size_t from, std::size_t to) {
    std::copy_n(&sums_[from * stride()], stride(), &sums_[to * stride()]);
  }

  void set(std::size_t tree, Leaf leaf, double weight) {
    double* const sums = &sums_[tree * stride()];
    std::size_t node = leaves_ + leaf;
    for (sums[node] = weight; node > 1; node /= 2) sums[node / 2] = weight += sums[node ^ 1U];
  }

  /// Finds the leaf that contains the point, in each of the first trees. Rounding may lead to a leaf of
  /// weight 0, which SumTree would avoid.
  void select_by_weight(std::span<double> points, std::span<Leaf> found) const {
    std::ranges::fill(found, 1);
    for (Leaf level = 1; level < leaves_; level *= 2) {
      const double* sums = sums_.data();
      for (std::size_t tree = 0; tree < points.size(); ++tree, sums += stride()) {
        // Compared as unsigned integers, non-negative doubles keep their order and negative ones are greater.
        const auto point = std::bit_cast<std::uint64_t>(points[tree]);
        const auto rest = std::bit_cast<std::uint64_t>(points[tree] - sums[std::size_t{2} * found[tree]]);
        found[tree] = 2 * found[tree] + 1 - static_cast<Leaf>(rest >> 63U);
        points[tree] = std::bit_cast<double>(std::min(point, rest));
      }
    }
    for (Leaf& node : found) node -= leaves_;
  }

 private:
  /// The extra cache line keeps the roots of the trees out of each other's cache set.
  std::size_t stride() const { return std::size_t{2} * leaves_ + cache_line / sizeof(double); }

  Leaf leaves_;
  std::vector<double> sums_;
};

}  // namespace assay::jit
