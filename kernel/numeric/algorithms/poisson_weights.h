#pragma once

#include "kernel/numeric/algorithms/bounds.h"
#include "kernel/numeric/algorithms/budget.h"

namespace assay::numeric {

/// Bounds on the probabilities of a Poisson distribution, without its two tails. As in the method of Fox and
/// Glynn (1988), they are computed outwards from the mode and divided by their sum, so that nothing
/// underflows.
class PoissonWeights {
 public:
  /// A tail begins where the probability falls below `cutoff` times that of the mode.
  PoissonWeights(double mean, double cutoff, Budget& budget);

  /// The counts below this one form the left tail.
  std::uint64_t first() const { return first_; }
  /// The counts from this one on form the right tail.
  std::uint64_t end() const { return first_ + masses_.size(); }
  /// P(N = count). In a tail it is 0, so the caller must account for `omitted_mass`.
  Bounds mass(std::uint64_t count) const {
    return count >= first_ && count < end() ? masses_[count - first_] : Bounds{};
  }
  /// P(N >= count), including the tails.
  Bounds at_least(std::uint64_t count) const;
  /// An upper bound on the probability of both tails.
  double omitted_mass() const { return omitted_mass_; }

 private:
  std::uint64_t first_ = 0;
  Vector<Bounds> masses_, sums_;  // `sums_[i]` adds up the masses from i on.
  double omitted_mass_ = 0;
};

}  // namespace assay::numeric
