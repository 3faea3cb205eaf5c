#pragma once

#include "kernel/ir/model.h"
#include "kernel/simulation/trace/downsampled_curve.h"

/// Draws the panel of one variable in the SVG chart of a run.
namespace assay::trace {

/// The x coordinates of the two ends of a chart's time axis, in pixels.
inline constexpr double plot_left = 90, plot_right = 930;

/// The part of a chart that shows one variable: a line for a real, a step function for an int or a Boolean,
/// and labelled bands for an enumeration.
struct ChartPanel {
  const ir::Variable* variable;
  DownsampledCurve run, reference;

  /// Returns the height in pixels, without the name above the panel.
  double height() const;
  /// Returns SVG elements that extend downwards from `top`.
  std::string draw(double top) const;
};

}  // namespace assay::trace
