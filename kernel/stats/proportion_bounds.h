#pragma once

#include <cstdint>

#include "kernel/stats/interval.h"

/// Two-sided bounds on a probability that are wrong with probability at most alpha.
namespace assay::stats {

/// Undecided runs count as failures for the lower bound and as successes for the upper.
struct Counts {
  std::uint64_t runs = 0;
  std::uint64_t successes = 0;
  std::uint64_t undecided = 0;

  void add(const Counts& other) {
    runs += other.runs;
    successes += other.successes;
    undecided += other.undecided;
  }
};

/// Holds at one number of runs, fixed in advance.
Interval clopper_pearson(const Counts& counts, double alpha);

/// The same, and wider. Other tools use it.
Interval okamoto(const Counts& counts, double alpha);

/// Holds at every number of runs at once: the values at which the likelihood ratio, mixed over a
/// Beta(1/2, 1/2) prior, is under 1/alpha (Robbins, 1970).
Interval beta_binomial_sequence(const Counts& counts, double alpha);

/// Wald's test. Where the probability is not in `region`, it is on the side that this says, but for a chance
/// of alpha that it ever says otherwise.
enum class Side : std::uint8_t { Unknown, Below, Above };
Side sprt(const Counts& counts, const Interval& region, double alpha);

/// The fewest runs whose Clopper-Pearson interval is this narrow, whatever they show.
/// Gives `max_runs + 1` if that is not enough.
std::uint64_t runs_for_half_width(double half_width, double alpha);

inline constexpr std::uint64_t max_runs = 1'000'000'000'000'000;

}  // namespace assay::stats
