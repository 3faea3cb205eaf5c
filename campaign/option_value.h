#pragma once

#include <cstdint>
#include <string>

#include "campaign/option_ranges.h"
#include "kernel/support/source.h"
#include "kernel/support/stopwatch.h"

/// Converts the text of an option to a number, a duration or a size.
namespace assay::campaign {

/// The text of an option as the user wrote it, on a command line or in a campaign file. Each conversion
/// throws an InputError that names the option and says what it needs.
struct OptionValue {
  std::string option;  ///< The option's name as the user wrote it.
  std::string text;
  Span span;  ///< Where the text is, if it is in a file.

  template <class Integer>
  Integer within(IntegerRange<Integer> range) const {
    return static_cast<Integer>(as_integer(range.min, range.max));
  }
  double within(RealRange range) const;
  /// Also accepts "1e9", "2.5e6" and "1_000_000".
  std::uint64_t as_integer(std::uint64_t min_value, std::uint64_t max_value) const;
  /// Accepts "90", "90s", "1h30m", "2d" and "8:00:00".
  Seconds as_duration() const;
  /// Accepts "500M", "4GB" and "1.5 GiB", all in powers of 1024.
  std::uint64_t as_bytes() const;

  [[noreturn]] void reject_expected(const std::string& expected, const std::string& hint = {}) const;
};

}  // namespace assay::campaign
