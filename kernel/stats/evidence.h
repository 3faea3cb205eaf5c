#pragma once

#include <cmath>

#include "kernel/stats/histogram.h"
#include "kernel/stats/moments.h"
#include "kernel/stats/proportion_bounds.h"

namespace assay::stats {

/// What is being estimated.
struct Quantity {
  bool is_reward = false;
  // The most and the least that one run can yield.
  double ceiling = 1;
  double floor = 0;

  bool is_bounded() const { return std::isfinite(ceiling) && std::isfinite(floor); }
};

/// What some runs have shown of a quantity. It adds up exactly, in any grouping.
struct Evidence {
  Counts counts;        ///< For a reward, a success is a run whose reward is finite.
  Moments finished;     ///< The rewards of those runs.
  Moments unfinished;   ///< What undecided runs had earned when they were cut off.
  Histogram histogram;  ///< Of `finished`, if the plan needs it.

  std::uint64_t failures() const { return counts.runs - counts.successes - counts.undecided; }

  void add(const Evidence& other) {
    counts.runs += other.counts.runs;
    counts.successes += other.counts.successes;
    counts.undecided += other.counts.undecided;
    finished.add(other.finished);
    unfinished.add(other.unfinished);
    histogram.add(other.histogram);
  }
};

}  // namespace assay::stats
