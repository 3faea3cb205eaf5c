#pragma once

#include <string>

#include "kernel/smc/stats/interval.h"

/// Formats estimates, intervals and confidence levels for people to read.
namespace assay::stats {

/// A narrower interval gets more digits. The bounds are rounded outwards, so the guarantee still holds.
std::string to_string(const Interval& interval);
/// Formats the estimate with as many digits as the interval gets.
std::string to_string(double estimate, const Interval& interval);

/// Returns text such as "95%" or "99.9999%".
std::string format_confidence(double confidence);

}  // namespace assay::stats
