#include "kernel/support/duration_format.h"

#include <fmt/format.h>

#include <cmath>

namespace assay {

std::string format_duration(Seconds time) {
  const double seconds = time.count();
  const double minutes = std::round(seconds / 60);
  if (seconds < 100)
    return fmt::format("{:.{}f} s", seconds, seconds < 1 ? 2 : static_cast<int>(seconds < 10));
  if (minutes < 100) return fmt::format("{} min", minutes);
  if (minutes < 48 * 60) return fmt::format("{} h {} min", std::floor(minutes / 60), std::fmod(minutes, 60));
  return fmt::format("{:.1f} days", seconds / 86400);
}

}  // namespace assay
