#include "kernel/smc/stats/interval_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace assay::stats {
namespace {

int digits_for(const Interval& interval) {
  const double needed = std::ceil(std::log10(std::abs(interval.upper) / interval.width())) + 2;
  return std::isfinite(needed) ? static_cast<int>(std::clamp(needed, 3.0, 15.0)) : 6;
}

std::string with_digits(double value, int digits) {
  if (std::isinf(value)) return value < 0 ? "-infinity" : "infinity";
  // 12345 reads better than 1.23e+04.
  return fmt::format("{:.{}g}", std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr), 15);
}

/// `direction` is -1 or 1.
std::string rounded_towards(double direction, double value, int digits) {
  std::string text = with_digits(value, digits);
  const double nearest = std::strtod(text.c_str(), nullptr);
  if (std::isinf(value) || (nearest - value) * direction >= 0) return text;
  const double last_place = std::pow(10.0, std::floor(std::log10(std::abs(value))) - digits + 1);
  return with_digits(nearest + direction * last_place, digits);
}

}  // namespace

std::string to_string(const Interval& interval) {
  const int digits = digits_for(interval);
  return fmt::format("[{}, {}]", rounded_towards(-1, interval.lower, digits),
                     rounded_towards(1, interval.upper, digits));
}

std::string to_string(double estimate, const Interval& interval) {
  return with_digits(estimate, digits_for(interval));
}

std::string format_confidence(double confidence) {
  return with_digits(std::min(confidence * 100, 99.9999999999999), 15) + "%";
}

}  // namespace assay::stats
