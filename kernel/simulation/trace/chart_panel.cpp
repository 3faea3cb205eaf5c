#include "kernel/simulation/trace/chart_panel.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>

#include "kernel/simulation/trace/run_trace.h"
#include "kernel/support/syntax/svg.h"

namespace assay::trace {
namespace {

using CurvePoints = std::vector<DownsampledCurve::CurvePoint>;

constexpr double inset = 6;     // The margin between a panel's edge and its extreme values.
constexpr double overhang = 5;  // The last state has no duration, but its band must be visible.
constexpr double reference_band_height = 8;
constexpr std::size_t max_dots = 100;

/// Maps values to y coordinates on the page.
class PanelScale {
 public:
  PanelScale(const ChartPanel& panel, double top) : top_(top + inset), bottom_(top + panel.height() - inset) {
    if (panel.variable->type == ir::Type::Bool) range_ = {0, 1};
    for (const DownsampledCurve* curve : {&panel.run, &panel.reference}) {
      for (const DownsampledCurve::CurvePoint& point : curve->points())
        range_ = {std::min(range_.low, point.value), std::max(range_.high, point.value)};
    }
  }

  const ir::Range& range() const { return range_; }
  double operator()(double value) const {
    // The values are halved because the full width of a range can overflow.
    const double width = range_.high / 2 - range_.low / 2;
    return std::lerp(bottom_, top_, width > 0 ? (value / 2 - range_.low / 2) / width : 0.5);
  }

 private:
  double top_, bottom_;
  ir::Range range_{ir::infinity, -ir::infinity};
};

/// Labels the minimum and the maximum. Reals get just enough digits to distinguish the two.
std::string draw_extremes(const ir::Variable& variable, const PanelScale& scale) {
  const ir::Range& range = scale.range();
  int digits = 4;
  const auto format_value = [&](double value) {
    return variable.type == ir::Type::Real ? fmt::format("{:.{}g}", value, digits)
                                           : variable.format_value(value);
  };
  while (!range.is_point() && digits < 10 && format_value(range.low) == format_value(range.high)) ++digits;
  const auto label = [&](double value) {
    return svg::text(plot_left - 6, scale(value) + 4, format_value(value), svg::faint_text_colour,
                     svg::Anchor::End);
  };
  return label(range.low) + (range.is_point() ? "" : label(range.high));
}

std::string path_through(const CurvePoints& points, const PanelScale& scale, bool in_steps) {
  std::string path_data;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto [x, value] = points[i];
    const bool is_level = i > 0 && i + 1 < points.size() && points[i - 1].value == value;
    if (is_level && (in_steps || points[i + 1].value == value)) continue;
    if (i > 0 && in_steps) {
      path_data += fmt::format("H{:.1f}V{:.1f}", x, scale(value));
    } else {
      path_data += fmt::format("{}{:.1f} {:.1f}", i == 0 ? 'M' : 'L', x, scale(value));
    }
  }
  return path_data;
}

std::string draw_lines(const ChartPanel& panel, double top) {
  const PanelScale scale(panel, top);
  const bool in_steps = panel.variable->type != ir::Type::Real;
  const CurvePoints run = panel.run.points();
  const CurvePoints reference = panel.reference.points();
  std::string drawn = draw_extremes(*panel.variable, scale);
  drawn += svg::path(path_through(run, scale, in_steps), {svg::run_colour, 1.5});
  if (run.size() == 1) drawn += svg::dot(run[0].x, scale(run[0].value), 2.5, svg::run_colour);
  if (reference.empty()) return drawn;
  const bool is_sparse = reference.size() <= max_dots;
  // A step function through a few samples would suggest differences where nothing was compared.
  if (!is_sparse || !in_steps)
    drawn += svg::path(path_through(reference, scale, in_steps), {svg::reference_colour, 1.5, true});
  if (!is_sparse) return drawn;
  for (const auto& [x, value] : reference) drawn += svg::dot(x, scale(value), 2.5, svg::reference_colour);
  return drawn;
}

struct ValueBand {
  double left, right;
  ir::Value value;
};

std::vector<ValueBand> bands_of(const DownsampledCurve& curve) {
  std::vector<ValueBand> bands;
  for (const auto& [x, value] : curve.points()) {
    if (!bands.empty()) bands.back().right = x;
    if (bands.empty() || bands.back().value != value) bands.push_back({x, x, value});
  }
  if (!bands.empty()) bands.back().right += overhang;
  return bands;
}

std::string_view colour_of(ir::Value enumerator) {
  constexpr std::array<std::string_view, 12> colours{"#a6cee3", "#b2df8a", "#fdbf6f", "#cab2d6",
                                                     "#fb9a99", "#8dd3c7", "#ffed6f", "#d9b38c",
                                                     "#f4b6e0", "#c4c9cf", "#9fb4ff", "#d7e37a"};
  return colours.at(static_cast<std::size_t>(enumerator) % colours.size());
}

/// Draws one thick path per value, which takes far less text than one rectangle per band.
std::string paint(const std::vector<ValueBand>& bands, double top, double height) {
  std::map<ir::Value, std::string> paths;
  for (const auto& [left, right, value] : bands)
    paths[value] += fmt::format("M{:.1f} {}H{:.1f}", left, top + height / 2, right);
  std::string drawn;
  for (const auto& [value, path_data] : paths) drawn += svg::path(path_data, {colour_of(value), height});
  return drawn;
}

double width_of(const std::string& label) { return static_cast<double>(label.size()) * svg::character_width; }

/// Draws a legend above the panel, from right to left, with as many names as fit.
std::string draw_band_legend(const ir::Variable& variable, const std::set<ir::Value>& values, double top) {
  std::string drawn;
  double x = plot_right;
  for (const ir::Value value : values | std::views::reverse) {
    const std::string label = variable.format_value(value);
    x -= width_of(label) + 24;
    if (x < plot_left + width_of(variable.name) + 12) break;
    drawn += svg::box(x, top - 14, 10, 10, colour_of(value));
    drawn += svg::text(x + 14, top - 5, label, svg::faint_text_colour);
  }
  return drawn;
}

std::string draw_bands(const ChartPanel& panel, double top) {
  const std::vector<ValueBand> run = bands_of(panel.run);
  const std::vector<ValueBand> reference = bands_of(panel.reference);
  const double height = panel.height() - (reference.empty() ? 0 : reference_band_height + 1);
  std::string drawn = paint(run, top, height) + paint(reference, top + height + 1, reference_band_height);
  if (!reference.empty())
    drawn +=
        svg::text(plot_left - 6, top + panel.height(), "reference", svg::reference_colour, svg::Anchor::End);

  std::set<ir::Value> unlabelled;
  for (const std::vector<ValueBand>* bands : {&run, &reference}) {
    for (const ValueBand& band : *bands) unlabelled.insert(band.value);
  }
  for (const auto& [left, right, value] : run) {
    const std::string label = panel.variable->format_value(value);
    if (width_of(label) + 4 > right - left) continue;
    drawn +=
        svg::text((left + right) / 2, top + height / 2 + 4, label, svg::text_colour, svg::Anchor::Middle);
    unlabelled.erase(value);
  }
  return drawn + draw_band_legend(*panel.variable, unlabelled, top);
}

}  // namespace

double ChartPanel::height() const { return is_numeric(*variable) ? 72 : 30; }

std::string ChartPanel::draw(double top) const {
  return svg::text(plot_left, top - 5, variable->name) +
         (variable->enumerators ? draw_bands(*this, top) : draw_lines(*this, top));
}

}  // namespace assay::trace
