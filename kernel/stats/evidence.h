#pragma once

#include <algorithm>

#include "kernel/stats/histogram.h"
#include "kernel/stats/moments.h"
#include "kernel/stats/proportion_bounds.h"

namespace assay::stats {

/// What some samples have shown of a quantity. It adds up exactly, in any grouping.
struct Evidence {
  Counts counts;        ///< For a reward, a success is a run whose reward is finite.
  Moments finished;     ///< What the decided samples yield.
  Moments unfinished;   ///< What undecided ones had yielded when they were cut off.
  Histogram histogram;  ///< Of rewards or of the times at which a goal was reached, if the plan needs it.
  // Of weighted samples.
  Moments at_most;  ///< What the undecided ones would yield if all their undecided runs were hits.
  double greatest = 0;
  Counts plain;  ///< The plain runs that were made beside them. A success is the rare event.

  std::uint64_t failures() const { return counts.runs - counts.successes - counts.undecided; }

  /// Of all samples, with each undecided one at what it had yielded.
  Sample lowest_sample() const { return with(unfinished); }
  /// Of all samples, with these in place of the undecided ones.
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
