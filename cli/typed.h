#pragma once

#include <cstdint>
#include <string>

#include "kernel/base/source.h"
#include "kernel/base/stopwatch.h"

namespace assay::cli {

/// The value of an option as the user wrote it, on the command line or in a campaign file.
/// Each reading throws InputError.
struct Typed {
  std::string option;  ///< "--runs"
  std::string text;
  Span where;  ///< In a file.

  /// Also "1e9", "2.5e6" and "1_000_000".
  std::uint64_t whole(std::uint64_t least, std::uint64_t most) const;
  /// Strictly between the two.
  double real(double above, double below) const;
  /// "90", "90s", "1h30m", "2d" or "8:00:00".
  Seconds duration() const;

  /// "500M", "4GB" or "1.5 GiB", all in powers of 1024.
  std::uint64_t bytes() const;

  [[noreturn]] void refuse(const std::string& needed, const std::string& hint = {}) const;
};

}  // namespace assay::cli
