#include "kernel/trace/strip.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>

#include "kernel/trace/svg.h"
#include "kernel/trace/trace.h"

namespace assay::trace {
namespace {

using Points = std::vector<Outline::Point>;

constexpr double inset = 6;     // The margin between a panel's edge and its extreme values.
constexpr double overhang = 5;  // The last state has no duration, but its band must be visible.
constexpr double reference_band_height = 8;
constexpr std::size_t most_dots = 100;

/// Maps values to y coordinates on the page.
class Scale {
 public:
  Scale(const Strip& strip, double top) : top_(top + inset), bottom_(top + strip.height() - inset) {
    if (strip.variable->type == ir::Type::Bool) range_ = {0, 1};
    for (const Outline* outline : {&strip.run, &strip.reference}) {
      for (const Outline::Point& point : outline->points())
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
std::string draw_extremes(const ir::Variable& variable, const Scale& scale) {
  const ir::Range& range = scale.range();
  int digits = 4;
  const auto spell = [&](double value) {
    return variable.type == ir::Type::Real ? fmt::format("{:.{}g}", value, digits) : variable.spell(value);
  };
  while (!range.is_point() && digits < 10 && spell(range.low) == spell(range.high)) ++digits;
  const auto label = [&](double value) {
    return svg::text(plot_left - 6, scale(value) + 4, spell(value), svg::faint_ink, svg::Anchor::End);
  };
  return label(range.low) + (range.is_point() ? "" : label(range.high));
}

std::string route_through(const Points& points, const Scale& scale, bool in_steps) {
  std::string route;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto [x, value] = points[i];
    const bool is_level = i > 0 && i + 1 < points.size() && points[i - 1].value == value;
    if (is_level && (in_steps || points[i + 1].value == value)) continue;
    if (i > 0 && in_steps) {
      route += fmt::format("H{:.1f}V{:.1f}", x, scale(value));
    } else {
      route += fmt::format("{}{:.1f} {:.1f}", i == 0 ? 'M' : 'L', x, scale(value));
    }
  }
  return route;
}

std::string draw_lines(const Strip& strip, double top) {
  const Scale scale(strip, top);
  const bool in_steps = strip.variable->type != ir::Type::Real;
  const Points run = strip.run.points();
  const Points reference = strip.reference.points();
  std::string drawn = draw_extremes(*strip.variable, scale);
  drawn += svg::path(route_through(run, scale, in_steps), {svg::run_colour, 1.5});
  if (run.size() == 1) drawn += svg::dot(run[0].x, scale(run[0].value), 2.5, svg::run_colour);
  if (reference.empty()) return drawn;
  const bool is_sparse = reference.size() <= most_dots;
  // A step function through a few samples would suggest differences where nothing was compared.
  if (!is_sparse || !in_steps)
    drawn += svg::path(route_through(reference, scale, in_steps), {svg::reference_colour, 1.5, true});
  if (!is_sparse) return drawn;
  for (const auto& [x, value] : reference) drawn += svg::dot(x, scale(value), 2.5, svg::reference_colour);
  return drawn;
}

struct Band {
  double left, right;
  ir::Value value;
};

std::vector<Band> bands_of(const Outline& outline) {
  std::vector<Band> bands;
  for (const auto& [x, value] : outline.points()) {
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
std::string paint(const std::vector<Band>& bands, double top, double height) {
  std::map<ir::Value, std::string> routes;
  for (const auto& [left, right, value] : bands)
    routes[value] += fmt::format("M{:.1f} {}H{:.1f}", left, top + height / 2, right);
  std::string drawn;
  for (const auto& [value, route] : routes) drawn += svg::path(route, {colour_of(value), height});
  return drawn;
}

double width_of(const std::string& label) { return static_cast<double>(label.size()) * svg::character_width; }

/// Draws a legend above the panel, from right to left, with as many names as fit.
std::string draw_key(const ir::Variable& variable, const std::set<ir::Value>& values, double top) {
  std::string drawn;
  double x = plot_right;
  for (const ir::Value value : values | std::views::reverse) {
    const std::string label = variable.spell(value);
    x -= width_of(label) + 24;
    if (x < plot_left + width_of(variable.name) + 12) break;
    drawn += svg::box(x, top - 14, 10, 10, colour_of(value));
    drawn += svg::text(x + 14, top - 5, label, svg::faint_ink);
  }
  return drawn;
}

std::string draw_bands(const Strip& strip, double top) {
  const std::vector<Band> run = bands_of(strip.run);
  const std::vector<Band> reference = bands_of(strip.reference);
  const double height = strip.height() - (reference.empty() ? 0 : reference_band_height + 1);
  std::string drawn = paint(run, top, height) + paint(reference, top + height + 1, reference_band_height);
  if (!reference.empty())
    drawn +=
        svg::text(plot_left - 6, top + strip.height(), "reference", svg::reference_colour, svg::Anchor::End);

  std::set<ir::Value> unlabelled;
  for (const std::vector<Band>* bands : {&run, &reference}) {
    for (const Band& band : *bands) unlabelled.insert(band.value);
  }
  for (const auto& [left, right, value] : run) {
    const std::string label = strip.variable->spell(value);
    if (width_of(label) + 4 > right - left) continue;
    drawn += svg::text((left + right) / 2, top + height / 2 + 4, label, svg::ink, svg::Anchor::Middle);
    unlabelled.erase(value);
  }
  return drawn + draw_key(*strip.variable, unlabelled, top);
}

}  // namespace

double Strip::height() const { return is_numeric(*variable) ? 72 : 30; }

std::string Strip::draw(double top) const {
  return svg::text(plot_left, top - 5, variable->name) +
         (variable->enumerators ? draw_bands(*this, top) : draw_lines(*this, top));
}

}  // namespace assay::trace
