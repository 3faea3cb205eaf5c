#pragma once

#include <cstdint>
#include <vector>

namespace assay::sim {

/// A binary tree of partial sums, for sampling from weights of which few change per step. It gives the same
/// bits as `total_weight` and `select_by_weight` in weighted_choice.h. An alternative is enabled unless its
/// weight is 0. While at most one is enabled, as is usual with a program counter, the sums are not updated.
class SumTree {
 public:
  /// The position of an alternative. Some leaves are unused, so that pairwise summation of any number of
  /// alternatives forms a perfect tree.
  using Leaf = std::uint32_t;

  /// All alternatives start disabled.
  explicit SumTree(std::size_t shares);

  Leaf leaves() const { return leaves_; }
  Leaf leaf_of(std::size_t share) const;

  double operator[](Leaf leaf) const { return sums_[leaves_ + leaf]; }
  /// Returns whether the weight changed.
  bool set(Leaf leaf, double weight) {
    double& kept = sums_[leaves_ + leaf];
    if (kept == weight) return false;
    if (kept == 0 || weight == 0) {
      open_ += kept == 0 ? 1 : -1;
      open_leaves_ ^= leaf;
    }
    kept = weight;
    if (changed_.size() < most_changes()) changed_.push_back(leaf);
    return true;
  }

  std::size_t open() const { return open_; }
  Leaf the_open_leaf() const { return open_leaves_; }

  double total() {
    if (open_ <= 1) return (*this)[open_leaves_];
    if (!changed_.empty()) mend();
    return sums_[1];
  }
  /// Requires a preceding call of `total` that returned a positive value.
  Leaf race(double point) const;

  /// Returns whether the predicate holds for some enabled leaf.
  template <class Predicate>
  bool any_open(Predicate predicate) {
    if (open_ == 1) return predicate(open_leaves_);
    return total() != 0 && any_open_under(1, predicate);
  }

 private:
  /// With this many changes or more, recomputing all sums is as fast.
  std::size_t most_changes() const { return leaves_ / 8 + 1; }
  void mend();

  template <class Predicate>
  bool any_open_under(std::size_t node, Predicate& predicate) const {
    if (sums_[node] == 0) return false;
    if (node >= leaves_) return predicate(static_cast<Leaf>(node - leaves_));
    return any_open_under(2 * node, predicate) || any_open_under(2 * node + 1, predicate);
  }

  std::size_t shares_;
  Leaf leaves_;
  std::size_t open_ = 0;
  Leaf open_leaves_ = 0;      // The XOR of all enabled leaves.
  std::vector<double> sums_;  // The root is node 1. The children of node i are 2i and 2i + 1.
  std::vector<Leaf> changed_;
};

}  // namespace assay::sim
