#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/simulation/trace/axis_scale.h"
#include "kernel/smc/stats/estimate.h"

/// Plots of estimates with their bounds. Each plot is one `svg` element. A bound that is off the scale, such
/// as an infinite one, is drawn at the edge.
namespace assay::report {

/// A line across a plot, such as a threshold.
struct ReferenceLine {
  double value;
  std::string label;
};

struct IntervalRow {
  std::string label;
  double value;
  stats::Interval bounds;
  bool is_approximate = false;
  std::optional<double> threshold;
};

/// Draws the intervals one below the other, on a common scale.
std::string plot_intervals(const std::string& title, const std::vector<IntervalRow>& rows);

struct PlotCurve {
  struct Point {
    double x, value;  ///< The curve has a gap where the value is NaN.
    stats::Interval bounds;
  };

  std::string label;
  std::vector<Point> points;  ///< From left to right.
};

struct CurvePlot {
  static constexpr std::size_t max_curves = 6;

  std::string title, x_label;
  std::vector<PlotCurve> curves;
  std::vector<ReferenceLine> reference_lines;
  bool has_logarithmic_x = false;
};

std::string plot_curves(const CurvePlot& plot);

struct HeatMap {
  struct HeatMapAxis {
    std::string name;
    std::vector<std::string> labels;
  };

  std::string title;
  HeatMapAxis columns, rows;
  std::vector<double> values;  ///< Row by row, from the bottom. NaN marks a blank cell.
  trace::AxisScale scale;      ///< The colour scale, which all maps of one property share.
};

std::string plot_heat_map(const HeatMap& map);

/// Draws a bar for each value. The bars are numbered from 0.
std::string plot_bars(const std::string& title, const std::string& x_label,
                      const std::vector<double>& values);

}  // namespace assay::report
