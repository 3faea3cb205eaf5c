#pragma once

#include <cstdint>
#include <string>

#include "kernel/smc/stats/interval.h"
#include "kernel/support/stopwatch.h"

/// Numbers as people like to read them.
namespace assay::report {

/// With as many digits as its width calls for, and rounded outwards, so that it still holds.
std::string to_string(const stats::Interval& interval);
/// With the digits that `spell` gives the interval.
std::string to_string(double estimate, const stats::Interval& interval);

/// "95%", "99.9999%".
std::string format_confidence(double confidence);
/// "950", "12.3k", "4.5G".
std::string format_si(double count);
/// "0.3 s", "12 min", "3 h 20 min".
std::string to_string(Seconds time);
/// "1 run", "2 runs".
std::string pluralize(std::uint64_t count, std::string_view noun);

}  // namespace assay::report
