#pragma once

#include <cstdint>

/// The parts of a query that both the logic and the statistics need: its threshold and its min or max.
namespace assay {

/// A comparison with a constant, such as the `>=0.9` in `P>=0.9`.
struct Threshold {
  double bound;
  bool is_lower;
  bool is_strict;

  bool is_satisfied_by(double value) const {
    return value == bound ? !is_strict : (value > bound) == is_lower;
  }
  bool operator==(const Threshold&) const = default;
};

/// Whether a query asks for the minimum or the maximum over all schedulers. Files store the numeric values.
enum class Optimum : std::uint8_t { None, Minimum, Maximum };

}  // namespace assay
