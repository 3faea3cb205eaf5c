#pragma once

#include <cstdint>

#include "kernel/smc/stats/interval.h"

/// Confidence intervals and a sequential test for a probability. Each interval is two-sided, and is wrong
/// with probability at most alpha.
namespace assay::stats {

/// Undecided runs, which were cut off before their outcome was known, count as failures for the lower bound
/// and as successes for the upper.
struct OutcomeCounts {
  std::uint64_t runs = 0;
  std::uint64_t successes = 0;
  std::uint64_t undecided = 0;

  void add(const OutcomeCounts& other) {
    runs += other.runs;
    successes += other.successes;
    undecided += other.undecided;
  }
};

/// The exact binomial interval. The number of runs must be fixed in advance.
Interval clopper_pearson(const OutcomeCounts& counts, double alpha);

/// The Okamoto (Chernoff-Hoeffding) interval, also for a fixed number of runs. It is wider than
/// Clopper-Pearson, and is offered because other tools use it.
Interval okamoto(const OutcomeCounts& counts, double alpha);

/// A confidence sequence, valid for all numbers of runs simultaneously. It contains the probabilities at
/// which the likelihood ratio, mixed over a Beta(1/2, 1/2) prior, is below 1/alpha (Robbins, 1970).
Interval beta_binomial_sequence(const OutcomeCounts& counts, double alpha);

enum class ThresholdSide : std::uint8_t { Unknown, Below, Above };
/// Wald's sequential probability ratio test. If the true probability is outside the indifference `region`,
/// the test ever reports the wrong side with probability at most alpha.
ThresholdSide sprt(const OutcomeCounts& counts, const Interval& region, double alpha);

/// Returns the smallest number of runs whose Clopper-Pearson interval is this narrow for every outcome, or
/// `max_runs + 1` if `max_runs` is not enough.
std::uint64_t runs_for_half_width(double half_width, double alpha);

inline constexpr std::uint64_t max_runs = 1'000'000'000'000'000;

}  // namespace assay::stats
