#pragma once

#include <string>

#include "kernel/simulation/trace/axis_scale.h"
#include "kernel/simulation/trace/svg.h"

namespace assay::report {

namespace svg = trace::svg;
using trace::AxisScale;

/// The rectangle that a plot is drawn in, with what its edges stand for.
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
  /// A grid line and a number for each tick.
  std::string draw_x_axis(double min_stride = 0) const;
  std::string draw_y_axis() const;

  /// With the title above and the label below.
  std::string document(const std::string& title, const std::string& x_label,
                       const std::string& content) const;
};

std::string format_tick(double value);

/// Cut in the middle, if it is longer than so many pixels.
std::string ellipsize(const std::string& label, double width);

}  // namespace assay::report
