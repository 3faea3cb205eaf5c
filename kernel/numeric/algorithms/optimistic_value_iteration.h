#pragma once

#include "kernel/numeric/algorithms/bellman_system.h"
#include "kernel/numeric/algorithms/gauss_seidel.h"

namespace assay::numeric {

/// Optimistic value iteration (Hartmanns and Kaminski, 2020). Iteration from 0 gives lower bounds. When those
/// seem to have converged, slightly higher values are guessed. A sweep that raises none of the guesses proves
/// that they are upper bounds, because the solution is the least vector that a sweep does not raise.
///
/// A sweep applies the Bellman equations once to every state, and updates both ends of its bounds.
class OptimisticValueIteration {
 public:
  OptimisticValueIteration(const BellmanSystem& system, Budget& budget)
      : system_(system), budget_(budget), sweeper_(system.matrix, budget) {}

  /// Continues for about that much work, or somewhat longer if the end is in sight. Returns whether the upper
  /// bounds have been proved.
  bool run(Work work);
  /// Until `run` has returned true, the upper ends are only estimates.
  std::span<const Bounds> values() const { return sweeper_.values(); }
  Vector<Bounds> result() && { return std::move(sweeper_.values()); }

 private:
  struct SweepSummary {
    double largest_rise = 0;  // Relative to the new value.
    bool has_raised_upper = false;

    void merge(const SweepSummary& other) {
      largest_rise = std::max(largest_rise, other.largest_rise);
      has_raised_upper = has_raised_upper || other.has_raised_upper;
    }
  };

  SweepSummary sweep();

  const BellmanSystem& system_;
  Budget& budget_;
  GaussSeidel<Bounds> sweeper_;
  std::uint64_t sweeps_ = 0, next_guess_ = 0;
  double last_rise_ = infinity;
};

}  // namespace assay::numeric
