#pragma once

#include <cstdint>
#include <string>

#include "kernel/smc/stats/interval.h"
#include "kernel/support/stopwatch.h"

/// Formats intervals, counts and durations for people to read.
namespace assay::report {

/// A narrower interval gets more digits. The bounds are rounded outwards, so the guarantee still holds.
std::string to_string(const stats::Interval& interval);
/// Formats the estimate with as many digits as the interval gets.
std::string to_string(double estimate, const stats::Interval& interval);

/// Returns text such as "95%" or "99.9999%".
std::string format_confidence(double confidence);
/// Returns text such as "950", "12.3k" or "4.5G".
std::string format_si(double count);
/// Returns text such as "0.30 s", "12 min" or "3 h 20 min".
std::string to_string(Seconds time);
/// Returns text such as "1 run" or "2 runs".
std::string pluralize(std::uint64_t count, std::string_view noun);

}  // namespace assay::report
