#pragma once

#include <cstdint>

namespace assay {

/// As in `P>=0.9`.
struct Threshold {
  double bound;
  bool is_lower;
  bool is_strict;

  bool admits(double value) const { return value == bound ? !is_strict : (value > bound) == is_lower; }
  bool operator==(const Threshold&) const = default;
};

/// What is sought among all ways to make a model's free choices. Stored in files by number.
enum class Optimum : std::uint8_t { None, Minimum, Maximum };

}  // namespace assay
