#include "kernel/trace/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernel/trace/scale.h"
#include "kernel/trace/strip.h"
#include "kernel/trace/svg.h"

namespace assay::trace {
namespace {

constexpr double page_width = plot_right + 30;
constexpr double line_height = 18;
constexpr double strip_gap = 26;  // The gap holds the name of the panel below.

class TimeAxis {
 public:
  explicit TimeAxis(const Trace& trace)
      : end_(trace.duration()),
        is_timed_(trace.is_timed()),
        unit_(trace.program.model.script ? " (s)" : "") {}

  double x_of(double time) const {
    return end_ > 0 ? std::lerp(plot_left, plot_right, time / end_) : plot_left;
  }

  std::string draw_grid(double top, double height) const {
    std::string route;
    for (const double time : round_times()) route += fmt::format("M{:.1f} {}v{}", x_of(time), top, height);
    return svg::box(plot_left, top, plot_right - plot_left, height, svg::paper) +
           svg::path(route, {svg::grid});
  }

  std::string draw_labels(double top) const {
    std::string drawn;
    for (const double time : round_times()) {
      drawn += svg::text(x_of(time), top + line_height, fmt::format("{:.10g}", time), svg::faint_ink,
                         svg::Anchor::Middle);
    }
    return drawn + svg::text((plot_left + plot_right) / 2, top + 2 * line_height,
                             is_timed_ ? "time" + unit_ : "step", svg::faint_ink, svg::Anchor::Middle);
  }

 private:
  std::vector<double> round_times() const { return Scale{0, end_}.ticks(10, is_timed_ ? 0 : 1); }

  double end_;
  bool is_timed_;
  std::string unit_;  // Empty for a Markov model, whose time has no unit.
};

double time_of(const Mark& mark, const Trace& trace) {
  if (trace.model().time == ir::Time::Discrete) return time_of_step(trace.model(), mark.step);
  double time = 0;
  trace.for_each_state([&](const sim::Visit& visit) { time = visit.step == mark.step ? visit.time : time; });
  return time;
}

/// Builds the panels. Reference samples after the end of the run are left out.
std::vector<Strip> strips_of(const Trace& trace, std::span<const Sample> reference, const TimeAxis& axis) {
  std::vector<Strip> strips;
  strips.reserve(trace.shown.size());
  for (const ir::VarId id : trace.shown) strips.push_back({&trace.model()[id]});
  auto next = reference.begin();
  trace.for_each_state([&](const sim::Visit& visit) {
    const double x = axis.x_of(trace.time_of(visit));
    for (std::size_t i = 0; i < strips.size(); ++i)
      strips[i].run.add({x, visit.state[index(trace.shown[i])]});
    for (; next != reference.end() && next->step <= visit.step; ++next) {
      const auto strip = std::ranges::find(strips, &trace.model()[next->variable], &Strip::variable);
      if (strip == strips.end()) continue;
      strip->reference.add(
          {next->step == visit.step ? x : axis.x_of(time_of_step(trace.model(), next->step)), next->value});
    }
  });
  return strips;
}

std::string draw_legend(double baseline) {
  const auto entry = [&](double x, std::string_view label, const svg::Stroke& stroke) {
    return svg::path(fmt::format("M{} {}h21", x, baseline - 4), stroke) + svg::text(x + 26, baseline, label);
  };
  return entry(plot_right - 150, "run", {svg::run_colour, 1.5}) +
         entry(plot_right - 85, "reference", {svg::reference_colour, 1.5, true});
}

/// Puts the label on the side of the marker that has more room.
std::string draw_mark(const std::string& label, double x, double baseline, double bottom) {
  const bool is_left = x < (plot_left + plot_right) / 2;
  return svg::path(fmt::format("M{:.1f} {}V{}", x, baseline - 10, bottom), {svg::alarm, 1, true}) +
         svg::text(is_left ? x + 5 : x - 5, baseline, label, svg::alarm,
                   is_left ? svg::Anchor::Start : svg::Anchor::End);
}

}  // namespace

void write_chart(const Trace& trace, const Chart& chart, const Sink& write) {
  constexpr double title_baseline = 22;
  const auto baseline_of_mark = [](std::size_t i) {
    return title_baseline + static_cast<double>(i + 1) * line_height;
  };
  const TimeAxis axis(trace);
  std::string drawn = svg::text(plot_left, title_baseline, chart.title);
  if (!chart.reference.empty()) drawn += draw_legend(title_baseline);

  double bottom = baseline_of_mark(chart.marks.size()) - line_height / 2;
  for (const Strip& strip : strips_of(trace, chart.reference, axis)) {
    const double top = bottom + strip_gap;
    drawn += axis.draw_grid(top, strip.height()) + strip.draw(top);
    bottom = top + strip.height();
  }
  drawn += axis.draw_labels(bottom);
  for (std::size_t i = 0; i < chart.marks.size(); ++i)
    drawn += draw_mark(chart.marks[i].label, axis.x_of(time_of(chart.marks[i], trace)), baseline_of_mark(i),
                       bottom);
  write(svg::document(page_width, bottom + 2.5 * line_height, chart.title, drawn));
}

}  // namespace assay::trace
