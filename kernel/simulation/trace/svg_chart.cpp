#include "kernel/simulation/trace/svg_chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernel/simulation/trace/axis_scale.h"
#include "kernel/simulation/trace/chart_panel.h"
#include "kernel/support/syntax/svg.h"

namespace assay::trace {
namespace {

constexpr double page_width = plot_right + 30;
constexpr double line_height = 18;
constexpr double panel_gap = 26;  // The gap holds the name of the panel below.

class TimeAxis {
 public:
  explicit TimeAxis(const RunTrace& trace)
      : end_(trace.duration()),
        is_timed_(trace.is_timed()),
        unit_(trace.program.model.tick() ? " (s)" : "") {}

  double x_of(double time) const {
    return end_ > 0 ? std::lerp(plot_left, plot_right, time / end_) : plot_left;
  }

  std::string draw_grid(double top, double height) const {
    std::string path_data;
    for (const double time : tick_times()) path_data += fmt::format("M{:.1f} {}v{}", x_of(time), top, height);
    return svg::box(plot_left, top, plot_right - plot_left, height, svg::background_colour) +
           svg::path(path_data, {svg::grid_colour});
  }

  std::string draw_labels(double top) const {
    std::string drawn;
    for (const double time : tick_times()) {
      drawn += svg::text(x_of(time), top + line_height, fmt::format("{:.10g}", time), svg::faint_text_colour,
                         svg::Anchor::Middle);
    }
    return drawn + svg::text((plot_left + plot_right) / 2, top + 2 * line_height,
                             is_timed_ ? "time" + unit_ : "step", svg::faint_text_colour,
                             svg::Anchor::Middle);
  }

 private:
  std::vector<double> tick_times() const { return AxisScale{0, end_}.ticks(10, is_timed_ ? 0 : 1); }

  double end_;
  bool is_timed_;
  std::string unit_;  // Empty for a Markov model, whose time has no unit.
};

double time_of(const ChartMarker& marker, const RunTrace& trace) {
  if (trace.model().time() == ir::Time::Discrete) return time_of_step(trace.model(), marker.step);
  double time = 0;
  trace.for_each_state(
      [&](const simulation::VisitedState& visit) { time = visit.step == marker.step ? visit.time : time; });
  return time;
}

/// Builds the panels. Reference samples after the end of the run are left out.
std::vector<ChartPanel> make_panels(const RunTrace& trace, std::span<const SignalSample> reference,
                                    const TimeAxis& axis) {
  std::vector<ChartPanel> panels;
  panels.reserve(trace.shown.size());
  for (const ir::VarId id : trace.shown) panels.push_back({&trace.model()[id]});
  auto next = reference.begin();
  trace.for_each_state([&](const simulation::VisitedState& visit) {
    const double x = axis.x_of(trace.time_of(visit));
    for (std::size_t i = 0; i < panels.size(); ++i)
      panels[i].run.add({x, visit.state[index(trace.shown[i])]});
    for (; next != reference.end() && next->step <= visit.step; ++next) {
      const auto panel = std::ranges::find(panels, &trace.model()[next->variable], &ChartPanel::variable);
      if (panel == panels.end()) continue;
      panel->reference.add(
          {next->step == visit.step ? x : axis.x_of(time_of_step(trace.model(), next->step)), next->value});
    }
  });
  return panels;
}

std::string draw_legend(double baseline) {
  const auto entry = [&](double x, std::string_view label, const svg::Stroke& stroke) {
    return svg::path(fmt::format("M{} {}h21", x, baseline - 4), stroke) + svg::text(x + 26, baseline, label);
  };
  return entry(plot_right - 150, "run", {svg::run_colour, 1.5}) +
         entry(plot_right - 85, "reference", {svg::reference_colour, 1.5, true});
}

/// Puts the label on the side of the marker that has more room.
std::string draw_marker(const std::string& label, double x, double baseline, double bottom) {
  const bool is_left = x < (plot_left + plot_right) / 2;
  return svg::path(fmt::format("M{:.1f} {}V{}", x, baseline - 10, bottom), {svg::alert_colour, 1, true}) +
         svg::text(is_left ? x + 5 : x - 5, baseline, label, svg::alert_colour,
                   is_left ? svg::Anchor::Start : svg::Anchor::End);
}

}  // namespace

void write_chart(const RunTrace& trace, const ChartOptions& chart, const TextSink& write) {
  constexpr double title_baseline = 22;
  const auto marker_baseline = [](std::size_t i) {
    return title_baseline + static_cast<double>(i + 1) * line_height;
  };
  const TimeAxis axis(trace);
  std::string drawn = svg::text(plot_left, title_baseline, chart.title);
  if (!chart.reference.empty()) drawn += draw_legend(title_baseline);

  double bottom = marker_baseline(chart.markers.size()) - line_height / 2;
  for (const ChartPanel& panel : make_panels(trace, chart.reference, axis)) {
    const double top = bottom + panel_gap;
    drawn += axis.draw_grid(top, panel.height()) + panel.draw(top);
    bottom = top + panel.height();
  }
  drawn += axis.draw_labels(bottom);
  for (std::size_t i = 0; i < chart.markers.size(); ++i)
    drawn += draw_marker(chart.markers[i].label, axis.x_of(time_of(chart.markers[i], trace)),
                         marker_baseline(i), bottom);
  write(svg::document(page_width, bottom + 2.5 * line_height, chart.title, drawn));
}

}  // namespace assay::trace
