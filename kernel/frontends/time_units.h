#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

/// The units of time in which durations can be written.
namespace assay::frontends {

struct TimeUnit {
  std::string_view name;
  double seconds;
};

inline constexpr auto time_units =
    std::to_array<TimeUnit>({{"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"min", 60}, {"h", 3600}});

/// Returns the length of the unit in seconds, or nothing if it is not a unit of time.
inline std::optional<double> seconds_per_unit(std::string_view unit) {
  const auto* found = std::ranges::find(time_units, unit, &TimeUnit::name);
  return found == time_units.end() ? std::nullopt : std::optional(found->seconds);
}

}  // namespace assay::frontends
