#pragma once

#include <string>

#include "kernel/support/stopwatch.h"

/// Formats a length of time for people to read.
namespace assay {

/// Returns text such as "0.30 s", "12 min" or "3 h 20 min".
std::string format_duration(Seconds time);

}  // namespace assay
