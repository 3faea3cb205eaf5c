#pragma once

#include <algorithm>

#include "kernel/smc/stats/histogram.h"
#include "kernel/smc/stats/moments.h"
#include "kernel/smc/stats/proportion_bounds.h"

/// The summary of a set of samples from which all estimates are computed. A sample is *undecided* if a run of
/// it was cut off before its outcome was known.
namespace assay::stats {

/// Merging with `add` is exact, so the result does not depend on how the samples were grouped.
struct SampleStatistics {
  OutcomeCounts counts;     ///< For a reward, a success is a run whose reward is finite.
  Moments decided;          ///< The values of the decided samples.
  Moments undecided_lower;  ///< The values that the undecided samples had when they were cut off.
  Histogram histogram;      ///< The rewards or hitting times, if the plan needs their distribution.
  // The remaining members are only for weighted samples, which come from importance splitting or failure
  // biasing.
  /// The values of the undecided samples if all their undecided runs had reached the rare event.
  Moments undecided_upper;
  double max_sample = 0;
  /// The ordinary Monte Carlo runs made as a cross-check. A success is the rare event.
  OutcomeCounts plain_counts;

  std::uint64_t failures() const { return counts.runs - counts.successes - counts.undecided; }

  /// Summarises all samples, counting each undecided one with the value that it had when it was cut off.
  SampleSummary lower_summary() const { return summary_with(undecided_lower); }
  /// Summarises all samples, using the given moments for the undecided ones.
  SampleSummary summary_with(Moments undecided) const {
    undecided.add(decided);
    return summarise(undecided, counts.runs);
  }

  void add(const SampleStatistics& other) {
    counts.add(other.counts);
    plain_counts.add(other.plain_counts);
    decided.add(other.decided);
    undecided_lower.add(other.undecided_lower);
    histogram.add(other.histogram);
    undecided_upper.add(other.undecided_upper);
    max_sample = std::max(max_sample, other.max_sample);
  }
};

}  // namespace assay::stats
