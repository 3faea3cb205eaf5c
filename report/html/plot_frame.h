#pragma once

#include <string>

#include "kernel/simulation/trace/axis_scale.h"
#include "kernel/support/syntax/svg.h"

/// The axes, background and title that all plots share.
namespace assay::report {

using trace::AxisScale;

/// The rectangle of a plot, and the scales that map values to pixels in it.
struct PlotFrame {
  static constexpr double page_width = 960;
  static constexpr double top = 36;

  AxisScale x_scale, y_scale;
  double height = 240;
  double left = 90, right = 930;

  double bottom() const { return top + height; }
  double x_of(double value) const;
  double y_of(double value) const;

  std::string draw_background() const;
  /// Draws a grid line and a number for each tick.
  std::string draw_x_axis(double min_stride = 0) const;
  std::string draw_y_axis() const;

  /// Wraps the content in an SVG document, with the title above it and the axis label below it.
  std::string document(const std::string& title, const std::string& x_label,
                       const std::string& content) const;
};

std::string format_tick(double value);

/// Shortens the label in its middle if it is wider than `width` pixels.
std::string ellipsize(const std::string& label, double width);

}  // namespace assay::report
