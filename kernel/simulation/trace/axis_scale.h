#pragma once

#include <span>
#include <vector>

namespace assay::trace {

/// A linear or logarithmic chart axis. It maps values to positions in [0, 1], and chooses round values for
/// ticks.
struct AxisScale {
  double least = 0, greatest = 1;
  bool is_logarithmic = false;

  /// Returns a scale that covers `values`, and those of `others` that it can show. It is logarithmic if no
  /// value is negative and the positive ones span more than a factor of 1000. Infinite values and NaN are
  /// ignored.
  static AxisScale covering(std::span<const double> values, std::span<const double> others = {});

  /// Returns the position in [0, 1]. Values outside the scale are clamped.
  double position(double value) const;

  /// Returns at most `max_intervals` + 1 round values. They are integers if `min_stride` is 1.
  std::vector<double> ticks(int max_intervals, double min_stride = 0) const;
};

}  // namespace assay::trace
