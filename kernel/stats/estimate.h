#pragma once

#include <optional>
#include <string_view>

#include "kernel/stats/evidence.h"
#include "kernel/stats/plan.h"

namespace assay::stats {

enum class Guarantee : std::uint8_t {
  Exact,
  Sound,        ///< The bounds are wrong with probability at most 1 - confidence.
  OneSided,     ///< So is one bound; no sample could give the other.
  Approximate,  ///< The bounds are Student's, and hold only as far as the sample is typical.
};

std::string_view name_of(Guarantee guarantee);

/// A number never travels without what may be said of it.
struct Estimate {
  double value = 0;
  Interval bounds;
  Guarantee guarantee = Guarantee::Sound;
  std::string_view method;
  double confidence = 0;
  double standard_error = 0;            ///< Describes the sample, and guarantees nothing.
  std::optional<Interval> approximate;  ///< Student's, where there are no two sound bounds.
  std::optional<Interval> sound;        ///< Beside approximate bounds, if there are any such.
};

/// What the samples say of their own expectation. The evidence must be that of samples 0 to n - 1, with no
/// gap.
Estimate estimate_mean(const Plan& plan, const Evidence& evidence);
/// What follows from that for the quantity, which may be a complement or an optimum.
Estimate estimate(const Plan& plan, const Evidence& evidence);

/// The narrowest bounds in it that are more than approximate. They may be all that the quantity can be.
Interval guaranteed_bounds(const Quantity& quantity, const Estimate& estimate);

/// Whether undecided runs make up most of the interval, and could move the value by more than a tenth.
bool is_estimate_meaningless(const Plan& plan, const Evidence& evidence);

/// The probabilities that some plain runs do not contradict.
Interval plausible_range(const Counts& plain);
/// Whether plain runs contradict all of the interval of the weighted samples. The estimate is then theirs.
bool is_contradicted(const Plan& plan, const Evidence& evidence);

/// Whether one weighted sample has so large a share of their sum that larger ones may be missing.
bool is_dominated(const Evidence& evidence);

/// Student's interval is narrow after a few equal values. It stops no campaign before so many samples.
std::uint64_t fewest_for_student(Sampling sampling);

/// The part of the width of `estimate_mean` that is due to undecided runs.
double undecided_gap(const Quantity& quantity, const Evidence& evidence);

}  // namespace assay::stats
