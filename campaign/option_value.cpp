#include "campaign/option_value.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <optional>
#include <regex>

#include "kernel/support/diagnostic.h"
#include "kernel/support/text.h"

namespace assay::campaign {
namespace {

template <class Number>
std::optional<Number> parse_number(std::string text) {
  std::erase(text, '_');
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && *end == '\0' ? std::optional(number) : std::nullopt;
}

}  // namespace

void OptionValue::reject_expected(const std::string& expected, const std::string& hint) const {
  reject(span, fmt::format("{} needs {}, not '{}'", option, expected, text), hint);
}

std::uint64_t OptionValue::as_integer(std::uint64_t min_value, std::uint64_t max_value) const {
  std::optional<std::uint64_t> number = parse_number<std::uint64_t>(text);
  if (const auto real = parse_number<double>(text);
      !number && real >= 0.0 && real < 0x1p53 && *real == std::floor(*real)) {
    number = static_cast<std::uint64_t>(*real);
  }
  const IntegerRange<std::uint64_t> range{min_value, max_value};
  if (!number || !range.contains(*number)) reject_expected(range.describe());
  return *number;
}

std::uint64_t OptionValue::as_bytes() const {
  static const std::regex size(R"(([0-9._e]+) ?(?:([kmgt])i?)?b?)");
  const std::string lower = lower_case(text);
  std::smatch parts;
  const std::optional<double> number = lower.size() < 100 && std::regex_match(lower, parts, size)
                                           ? parse_number<double>(parts[1])
                                           : std::nullopt;
  const double amount =
      number
          ? *number * std::pow(1024.0, parts[2].matched ? std::string_view(" kmgt").find(parts[2].str()) : 0)
          : 0;
  if (!SizeRange::contains(amount)) reject_expected(SizeRange::describe());
  return static_cast<std::uint64_t>(amount);
}

double OptionValue::within(RealRange range) const {
  const std::optional<double> number = parse_number<double>(text);
  if (!number || !range.contains(*number)) reject_expected(range.describe());
  return *number;
}

Seconds OptionValue::as_duration() const {
  static const std::regex with_units(
      R"((?:([\d.]+)d)? ?(?:([\d.]+)h)? ?(?:([\d.]+)m(?:in)?)? ?(?:([\d.]+)s)?)", std::regex::icase);
  static const std::regex as_a_clock(R"((?:(\d+)-)?(\d+):(\d\d):(\d\d))");
  if (parse_number<double>(text) > 0.0) return Seconds{within(valid::positive)};
  if (const auto count =
          text.ends_with("ms") ? parse_number<double>(text.substr(0, text.size() - 2)) : std::nullopt;
      count > 0.0)
    return Seconds{*count / 1000};
  std::smatch parts;
  if (text.size() < 64 &&
      (std::regex_match(text, parts, with_units) || std::regex_match(text, parts, as_a_clock))) {
    const auto number = [&](std::size_t i) {
      return parts[i].matched ? parse_number<double>(parts[i]).value_or(NAN) : 0;
    };
    const double seconds = ((number(1) * 24 + number(2)) * 60 + number(3)) * 60 + number(4);
    if (seconds > 0) return Seconds{seconds};
  }
  reject_expected("a length of time", "such as 90s, 45m, 1h30m, 2d or 8:00:00");
}

}  // namespace assay::campaign
