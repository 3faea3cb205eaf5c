#pragma once

#include <cstdint>
#include <string>

#include "kernel/smc/stats/interval_format.h"
#include "kernel/support/duration_format.h"

/// Formats counts for people to read. The included headers do so for intervals and durations.
namespace assay::report {

/// Returns text such as "950", "12.3k" or "4.5G".
std::string format_si(double count);
/// Returns text such as "1 run" or "2 runs".
std::string pluralize(std::uint64_t count, std::string_view noun);

}  // namespace assay::report
