#include "report/html/plots.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <span>

#include "report/html/plot_frame.h"

// The path data of SVG uses these commands: "M x y" moves to a point, "H x" and "V y" draw a horizontal or
// vertical line to a coordinate, "h" and "v" draw one of a given length, and "z" closes the shape.

namespace assay::report {
namespace {

/// The palette of Okabe and Ito, whose colours colour-blind readers can tell apart.
constexpr std::array<std::string_view, CurvePlot::max_curves> colours{"#0072b2", "#d55e00", "#009e73",
                                                                      "#cc79a7", "#e69f00", "#56b4e9"};
constexpr std::size_t max_dots = 40;

using PlotPoints = std::span<const PlotCurve::Point>;

std::string draw_segment(const PlotFrame& frame, PlotPoints points, std::string_view colour) {
  std::string line;
  std::string band;
  std::string dots;
  const auto add = [&](std::string& path_data, double x, double y) {
    path_data += fmt::format("{}{:.1f} {:.1f}", path_data.empty() ? 'M' : ' ', frame.x_of(x), frame.y_of(y));
  };
  for (const auto& [x, value, bounds] : points) {
    add(line, x, value);
    add(band, x, bounds.upper);
    if (points.size() > max_dots) continue;
    dots += svg::path(fmt::format("M{:.1f} {:.1f}V{:.1f}", frame.x_of(x), frame.y_of(bounds.lower),
                                  frame.y_of(bounds.upper)),
                      {colour}) +
            svg::dot(frame.x_of(x), frame.y_of(value), 2.5, colour);
  }
  for (const PlotCurve::Point& point : std::views::reverse(points)) add(band, point.x, point.bounds.lower);
  return svg::area(band, colour, 0.18) + svg::path(line, {colour, 1.5}) + dots;
}

std::string draw_curve(const PlotFrame& frame, PlotPoints points, std::string_view colour) {
  const auto is_gap = [](const PlotCurve::Point& point) { return std::isnan(point.value); };
  std::string drawn;
  for (auto end = points.begin(); end != points.end();) {
    const auto begin = std::find_if_not(end, points.end(), is_gap);
    end = std::find_if(begin, points.end(), is_gap);
    if (begin != end) drawn += draw_segment(frame, {begin, end}, colour);
  }
  return drawn;
}

PlotFrame frame_of(const CurvePlot& plot) {
  std::vector<double> x_values;
  std::vector<double> values;
  std::vector<double> others;
  for (const PlotCurve& curve : plot.curves) {
    for (const auto& [x, value, bounds] : curve.points) {
      x_values.push_back(x);
      values.push_back(value);
      if (!std::isnan(value)) others.insert(others.end(), {bounds.lower, bounds.upper});
    }
  }
  for (const ReferenceLine& reference_line : plot.reference_lines) others.push_back(reference_line.value);
  const auto [first, last] = std::ranges::minmax(x_values);
  return {.x_scale =
              first < last ? AxisScale{first, last, plot.has_logarithmic_x} : AxisScale::covering(x_values),
          .y_scale = AxisScale::covering(values, others),
          .right = plot.curves.size() > 1 ? 770.0 : PlotFrame{}.right};
}

}  // namespace

std::string plot_intervals(const std::string& title, const std::vector<IntervalRow>& rows) {
  constexpr double row_height = 24;
  std::vector<double> values;
  std::vector<double> others;
  double label_width = 80;
  for (const IntervalRow& row : rows) {
    values.push_back(row.value);
    others.insert(others.end(), {row.bounds.lower, row.bounds.upper, row.threshold.value_or(row.value)});
    label_width =
        std::clamp(svg::character_width * static_cast<double>(row.label.size()), label_width, 380.0);
  }
  const PlotFrame frame{.x_scale = AxisScale::covering(values, others),
                        .height = row_height * static_cast<double>(rows.size()),
                        .left = label_width + 10};
  std::string drawn = frame.draw_background() + frame.draw_x_axis();
  double y = PlotFrame::top + row_height / 2;
  for (const auto& [label, value, bounds, is_approximate, threshold] : rows) {
    std::string path_data =
        fmt::format("M{:.1f} {}H{:.1f}", frame.x_of(bounds.lower), y, frame.x_of(bounds.upper));
    for (const double end : {bounds.lower, bounds.upper}) {
      if (frame.x_scale.least <= end && end <= frame.x_scale.greatest)
        path_data += fmt::format("M{:.1f} {}v10", frame.x_of(end), y - 5);
    }
    drawn +=
        svg::text(label_width, y + 4, ellipsize(label, label_width), svg::text_colour, svg::Anchor::End) +
        svg::path(path_data, {colours[0], 2, is_approximate}) +
        svg::dot(frame.x_of(value), y, 3.5, colours[0]);
    if (threshold)
      drawn +=
          svg::path(fmt::format("M{:.1f} {}v20", frame.x_of(*threshold), y - 10), {svg::alert_colour, 2});
    y += row_height;
  }
  return frame.document(title, "", drawn);
}

std::string plot_curves(const CurvePlot& plot) {
  const PlotFrame frame = frame_of(plot);
  const bool has_integer_x =
      std::ranges::all_of(plot.curves.front().points,
                          [](const PlotCurve::Point& point) { return point.x == std::round(point.x); });
  std::string drawn =
      frame.draw_background() + frame.draw_x_axis(has_integer_x ? 1 : 0) + frame.draw_y_axis();
  for (std::size_t i = 0; i < plot.curves.size(); ++i) {
    drawn += draw_curve(frame, plot.curves[i].points, colours.at(i));
    if (plot.curves.size() == 1) continue;
    const double y = PlotFrame::top + 10 + 20 * static_cast<double>(i);
    drawn += svg::dot(frame.right + 16, y, 4, colours.at(i)) +
             svg::text(frame.right + 26, y + 4,
                       ellipsize(plot.curves[i].label, PlotFrame::page_width - frame.right - 26));
  }
  for (const auto& [value, label] : plot.reference_lines) {
    drawn += svg::path(fmt::format("M{} {:.1f}H{}", frame.left, frame.y_of(value), frame.right),
                       {svg::alert_colour, 1, true}) +
             svg::text(frame.left + 6, frame.y_of(value) - 4, label, svg::alert_colour);
  }
  return frame.document(plot.title, plot.x_label, drawn);
}

std::string plot_bars(const std::string& title, const std::string& x_label,
                      const std::vector<double>& values) {
  const double highest = std::ranges::max(values);
  const PlotFrame frame{.x_scale = {-0.5, static_cast<double>(values.size()) - 0.5},
                        .y_scale = {0, highest > 0 ? 1.05 * highest : 1},
                        .height = 140};
  const double width = std::min(0.8 * (frame.x_of(0.5) - frame.left), 60.0);
  std::string path_data;
  for (std::size_t i = 0; i < values.size(); ++i)
    path_data += fmt::format("M{:.2f} {}V{:.1f}h{:.2f}V{}z", frame.x_of(static_cast<double>(i)) - width / 2,
                             frame.bottom(), frame.y_of(values[i]), width, frame.bottom());
  return frame.document(title, x_label,
                        frame.draw_background() + frame.draw_x_axis(1) + frame.draw_y_axis() +
                            svg::area(path_data, colours[0]));
}

}  // namespace assay::report
