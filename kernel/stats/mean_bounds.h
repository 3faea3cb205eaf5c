#pragma once

#include <span>

#include "kernel/stats/histogram.h"
#include "kernel/stats/interval.h"
#include "kernel/stats/moments.h"

/// Bounds on an expected value. `range` holds every value that a run could yield, and must not come
/// from the sample. Each end of an interval is wrong with probability at most alpha / 2.
namespace assay::stats {

/// Empirical Bernstein (Maurer and Pontil, 2009), for a number of runs fixed in advance.
Interval empirical_bernstein(const Sample& sample, const Interval& range, double alpha);

/// Holds at every number of runs at once. Where the range is open, so is the result.
Interval betting_sequence(const Sample& sample, const Interval& range, double alpha);

/// From the Dvoretzky-Kiefer-Wolfowitz band, for a number of runs fixed in advance.
/// The bins are in rising order; `unknown` more runs could have yielded anything.
Interval dkw(std::span<const Histogram::Bin> bins, std::uint64_t unknown, const Interval& range,
             double alpha);

/// Student's interval. Only approximate: it is exact for normal values and no others.
Interval student(const Sample& sample, double alpha);

}  // namespace assay::stats
