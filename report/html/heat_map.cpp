#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/html/plot_frame.h"
#include "report/html/plots.h"

// Draws a HeatMap of plots.h as SVG: a grid whose cells are coloured by their values. In the SVG path of a
// cell, "M x y" moves to its corner, and "h1v1h-1z" draws a unit square.

namespace assay::report {
namespace {

constexpr int shades = 48;

/// The scale goes from pale yellow through green to dark blue, so that it is also readable in greyscale.
std::string colour_of(int shade) {
  using Colour = std::array<double, 3>;
  constexpr std::array<Colour, 4> stops{{{255, 247, 188}, {127, 205, 170}, {34, 135, 190}, {12, 30, 100}}};
  const double position = (shade + 0.5) / shades * (stops.size() - 1);
  const auto stop = static_cast<std::size_t>(position);
  std::string colour = "#";
  for (std::size_t i = 0; i < 3; ++i)
    colour += fmt::format("{:02x}", std::lround(std::lerp(stops.at(stop).at(i), stops.at(stop + 1).at(i),
                                                          position - std::floor(position))));
  return colour;
}

/// Draws one path for each shade, because a browser is slow with an element for each cell.
std::string draw_cells(const HeatMap& map, const PlotFrame& frame) {
  const std::size_t columns = map.columns.labels.size();
  std::array<std::string, shades> paths;
  for (std::size_t cell = 0; cell < map.values.size(); ++cell) {
    if (std::isnan(map.values[cell])) continue;
    const int shade =
        std::min(static_cast<int>(frame.y_scale.position(map.values[cell]) * shades), shades - 1);
    paths.at(shade) += fmt::format("M{} {}h1v1h-1z", cell % columns, cell / columns);
  }
  std::string drawn;
  for (int shade = 0; shade < shades; ++shade)
    drawn += paths.at(shade).empty() ? "" : svg::area(paths.at(shade), colour_of(shade));
  return fmt::format("<g shape-rendering='crispEdges' transform='translate({} {}) scale({} {})'>\n{}</g>\n",
                     frame.left, frame.bottom(), (frame.right - frame.left) / static_cast<double>(columns),
                     -frame.height / static_cast<double>(map.rows.labels.size()), drawn);
}

/// Calls `draw` for at most `max_count` labels, each with its position between 0 and 1.
std::string draw_axis_labels(const HeatMap::HeatMapAxis& side, std::size_t max_count, const auto& draw) {
  const std::size_t count = side.labels.size();
  std::string drawn;
  for (std::size_t i = 0; i < count; i += (count + max_count - 1) / max_count)
    drawn += draw(ellipsize(side.labels[i], 84), (static_cast<double>(i) + 0.5) / static_cast<double>(count));
  return drawn;
}

std::string draw_colour_legend(const PlotFrame& frame) {
  const double x = frame.right + 20;
  const double step = frame.height / shades;
  std::string drawn;
  for (int shade = 0; shade < shades; ++shade)
    drawn += svg::box(x, frame.bottom() - (shade + 1) * step, 16, step + 0.5, colour_of(shade));
  for (const double tick : frame.y_scale.ticks(6))
    drawn += svg::text(x + 22, frame.y_of(tick) + 4, format_tick(tick), svg::faint_text_colour);
  return drawn;
}

}  // namespace

std::string plot_heat_map(const HeatMap& map) {
  const PlotFrame frame{.y_scale = map.scale, .height = 336, .left = 110, .right = 820};
  const auto below = [&](const std::string& label, double position) {
    return svg::text(std::lerp(frame.left, frame.right, position), frame.bottom() + 16, label,
                     svg::faint_text_colour, svg::Anchor::Middle);
  };
  const auto beside = [&](const std::string& label, double position) {
    return svg::text(frame.left - 6, std::lerp(frame.bottom(), PlotFrame::top, position) + 4, label,
                     svg::faint_text_colour, svg::Anchor::End);
  };
  const std::string upright_name =
      fmt::format("<g transform='rotate(-90)'>{}</g>\n",
                  svg::text(-PlotFrame::top - frame.height / 2, 14, ellipsize(map.rows.name, frame.height),
                            svg::faint_text_colour, svg::Anchor::Middle));
  return frame.document(
      map.title, map.columns.name,
      frame.draw_background() + draw_cells(map, frame) + draw_axis_labels(map.columns, 10, below) +
          draw_axis_labels(map.rows, 14, beside) + upright_name + draw_colour_legend(frame));
}

}  // namespace assay::report
