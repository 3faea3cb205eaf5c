#pragma once

#include <span>

#include "kernel/smc/stats/histogram.h"
#include "kernel/smc/stats/interval.h"
#include "kernel/smc/stats/moments.h"

/// Confidence intervals for an expected value. `range` must contain every value that a run could yield, and
/// must not be derived from the sample. Each end of an interval is wrong with probability at most alpha / 2.
namespace assay::stats {

/// The empirical Bernstein bound (Maurer and Pontil, 2009). The number of runs must be fixed in advance.
Interval empirical_bernstein(const SampleSummary& sample, const Interval& range, double alpha);

/// A betting confidence sequence, valid for all numbers of runs simultaneously. An infinite end of `range`
/// stays infinite in the result.
Interval betting_sequence(const SampleSummary& sample, const Interval& range, double alpha);

/// The bound from the Dvoretzky-Kiefer-Wolfowitz band. The number of runs must be fixed in advance. The bins
/// must be in ascending order. `unknown` is the number of further runs, which could have any value.
Interval dkw(std::span<const Histogram::Bin> bins, std::uint64_t unknown, const Interval& range,
             double alpha);

/// Student's t interval. It is exact for normally distributed values, and otherwise only approximate.
Interval student(const SampleSummary& sample, double alpha);

}  // namespace assay::stats
