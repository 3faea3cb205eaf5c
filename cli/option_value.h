#pragma once

#include <cstdint>
#include <string>

#include "kernel/support/source.h"
#include "kernel/support/stopwatch.h"

namespace assay::cli {

/// The value of an option as the user wrote it, on the command line or in a campaign file.
/// Each reading throws InputError.
struct OptionValue {
  std::string option;  ///< "--runs"
  std::string text;
  Span span;  ///< In a file.

  /// Also "1e9", "2.5e6" and "1_000_000".
  std::uint64_t as_integer(std::uint64_t min_value, std::uint64_t max_value) const;
  /// Strictly between the two.
  double as_real(double above, double below) const;
  /// "90", "90s", "1h30m", "2d" or "8:00:00".
  Seconds as_duration() const;

  /// "500M", "4GB" or "1.5 GiB", all in powers of 1024.
  std::uint64_t as_bytes() const;

  [[noreturn]] void reject_expected(const std::string& expected, const std::string& hint = {}) const;
};

}  // namespace assay::cli
