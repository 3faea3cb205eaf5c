#pragma once

#include <algorithm>

#include "kernel/stats/histogram.h"
#include "kernel/stats/moments.h"
#include "kernel/stats/proportion_bounds.h"

/// The summary of a set of samples from which all estimates are computed.
namespace assay::stats {

/// Merging with `add` is exact, so the result does not depend on how the samples were grouped.
struct Evidence {
  Counts counts;        ///< For a reward, a success is a run whose reward is finite.
  Moments finished;     ///< The values of the decided samples.
  Moments unfinished;   ///< The values that the undecided samples had when they were cut off.
  Histogram histogram;  ///< The rewards or hitting times, if the plan needs their distribution.
  // The remaining members are for weighted samples only.
  Moments at_most;  ///< The values of the undecided samples if all their undecided runs had been hits.
  double greatest = 0;
  Counts plain;  ///< The plain Monte Carlo runs made as a cross-check. A success is the rare event.

  std::uint64_t failures() const { return counts.runs - counts.successes - counts.undecided; }

  /// Summarises all samples, counting each undecided one with the value that it had when it was cut off.
  Sample lowest_sample() const { return with(unfinished); }
  /// Summarises all samples, using the given moments for the undecided ones.
  Sample with(Moments undecided) const {
    undecided.add(finished);
    return summarise(undecided, counts.runs);
  }

  void add(const Evidence& other) {
    counts.add(other.counts);
    plain.add(other.plain);
    finished.add(other.finished);
    unfinished.add(other.unfinished);
    histogram.add(other.histogram);
    at_most.add(other.at_most);
    greatest = std::max(greatest, other.greatest);
  }
};

}  // namespace assay::stats
