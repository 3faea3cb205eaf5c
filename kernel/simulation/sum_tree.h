#pragma once

#include <cstdint>
#include <vector>

namespace assay::simulation {

/// A binary tree of partial sums, for sampling from weights of which few change per step. It gives the same
/// bits as `total_weight` and `select_by_weight` in weighted_choice.h. An alternative is enabled unless its
/// weight is 0. While at most one is enabled, which is usual if the guards test a program counter, the sums
/// are not updated.
class SumTree {
 public:
  /// The position of an alternative. Some leaves are unused, so that pairwise summation of any number of
  /// alternatives forms a perfect tree.
  using Leaf = std::uint32_t;

  /// All alternatives start disabled.
  explicit SumTree(std::size_t alternatives);

  Leaf leaves() const { return leaves_; }
  Leaf leaf_of(std::size_t alternative) const;

  double operator[](Leaf leaf) const { return sums_[leaves_ + leaf]; }
  /// Returns whether the weight changed.
  bool set(Leaf leaf, double weight) {
    double& kept = sums_[leaves_ + leaf];
    if (kept == weight) return false;
    if (kept == 0 || weight == 0) {
      enabled_count_ += kept == 0 ? 1 : -1;
      enabled_leaves_xor_ ^= leaf;
    }
    kept = weight;
    if (changed_.size() < max_tracked_changes()) changed_.push_back(leaf);
    return true;
  }

  std::size_t enabled_count() const { return enabled_count_; }
  Leaf only_enabled_leaf() const { return enabled_leaves_xor_; }

  double total() {
    if (enabled_count_ <= 1) return (*this)[enabled_leaves_xor_];
    if (!changed_.empty()) update_sums();
    return sums_[1];
  }
  /// Requires a preceding call of `total` that returned a positive value.
  Leaf select_by_weight(double point) const;

  /// Returns whether the predicate holds for some enabled leaf.
  template <class Predicate>
  bool any_enabled(Predicate predicate) {
    if (enabled_count_ == 1) return predicate(enabled_leaves_xor_);
    return total() != 0 && any_enabled_under(1, predicate);
  }

 private:
  /// With this many changes or more, recomputing all sums is as fast.
  std::size_t max_tracked_changes() const { return leaves_ / 8 + 1; }
  void update_sums();

  template <class Predicate>
  bool any_enabled_under(std::size_t node, Predicate& predicate) const {
    if (sums_[node] == 0) return false;
    if (node >= leaves_) return predicate(static_cast<Leaf>(node - leaves_));
    return any_enabled_under(2 * node, predicate) || any_enabled_under(2 * node + 1, predicate);
  }

  std::size_t alternatives_;
  Leaf leaves_;
  std::size_t enabled_count_ = 0;
  Leaf enabled_leaves_xor_ = 0;  // The XOR of all enabled leaves.
  std::vector<double> sums_;     // The root is node 1. The children of node i are 2i and 2i + 1.
  std::vector<Leaf> changed_;
};

}  // namespace assay::simulation
