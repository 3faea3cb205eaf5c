#include "report/text/number_format.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace assay::report {
namespace {

int digits_for(const stats::Interval& interval) {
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

std::string to_string(const stats::Interval& interval) {
  const int digits = digits_for(interval);
  return fmt::format("[{}, {}]", rounded_towards(-1, interval.lower, digits),
                     rounded_towards(1, interval.upper, digits));
}

std::string to_string(double estimate, const stats::Interval& interval) {
  return with_digits(estimate, digits_for(interval));
}

std::string format_confidence(double confidence) {
  return with_digits(std::min(confidence * 100, 99.9999999999999), 15) + "%";
}

std::string format_si(double count) {
  for (const char* suffix : {"", "k", "M", "G", "T"}) {
    if (count < 999.5) return fmt::format("{:.3g}{}", count, suffix);
    count /= 1000;
  }
  return fmt::format("{:.3g}P", count);
}

std::string to_string(Seconds time) {
  const double seconds = time.count();
  const double minutes = std::round(seconds / 60);
  if (seconds < 100)
    return fmt::format("{:.{}f} s", seconds, seconds < 1 ? 2 : static_cast<int>(seconds < 10));
  if (minutes < 100) return fmt::format("{} min", minutes);
  if (minutes < 48 * 60) return fmt::format("{} h {} min", std::floor(minutes / 60), std::fmod(minutes, 60));
  return fmt::format("{:.1f} days", seconds / 86400);
}

std::string pluralize(std::uint64_t count, std::string_view noun) {
  if (count != 1 && noun.ends_with("leaf"))
    return fmt::format("{} {}ves", count, noun.substr(0, noun.size() - 1));
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace assay::report
