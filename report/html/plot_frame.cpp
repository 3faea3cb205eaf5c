#include "report/html/plot_frame.h"

#include <fmt/format.h>

#include <cmath>

#include "kernel/support/text.h"

namespace assay::report {

double PlotFrame::x_of(double value) const { return std::lerp(left, right, x_scale.position(value)); }
double PlotFrame::y_of(double value) const { return std::lerp(bottom(), top, y_scale.position(value)); }

std::string PlotFrame::draw_background() const {
  return svg::box(left, top, right - left, height, svg::background_colour);
}

std::string PlotFrame::draw_x_axis(double min_stride) const {
  std::string drawn;
  for (const double tick : x_scale.ticks(static_cast<int>((right - left) / 95), min_stride)) {
    drawn +=
        svg::path(fmt::format("M{:.1f} {}v{}", x_of(tick), top, height), {svg::grid_colour}) +
        svg::text(x_of(tick), bottom() + 16, format_tick(tick), svg::faint_text_colour, svg::Anchor::Middle);
  }
  return drawn;
}

std::string PlotFrame::draw_y_axis() const {
  std::string drawn;
  for (const double tick : y_scale.ticks(6)) {
    drawn += svg::path(fmt::format("M{} {:.1f}H{}", left, y_of(tick), right), {svg::grid_colour}) +
             svg::text(left - 6, y_of(tick) + 4, format_tick(tick), svg::faint_text_colour, svg::Anchor::End);
  }
  return drawn;
}

std::string PlotFrame::document(const std::string& title, const std::string& x_label,
                                const std::string& content) const {
  const std::string label =
      svg::text((left + right) / 2, bottom() + 34, x_label, svg::faint_text_colour, svg::Anchor::Middle);
  const bool is_logarithmic = y_scale.is_logarithmic || (x_scale.is_logarithmic && x_label.empty());
  const std::string remark = is_logarithmic
                                 ? svg::text(page_width - 4, 22, "logarithmic: 0 is drawn at the low end",
                                             svg::faint_text_colour, svg::Anchor::End)
                                 : "";
  return svg::document(page_width, bottom() + (x_label.empty() ? 24 : 42), title,
                       svg::text(left, 22, ellipsize(title, page_width - left - (is_logarithmic ? 300 : 0))) +
                           remark + content + label);
}

std::string format_tick(double value) { return fmt::format("{:.12g}", value); }

std::string ellipsize(const std::string& label, double width) {
  const auto room = static_cast<std::size_t>(width / svg::character_width);
  if (label.size() <= room) return label;
  std::size_t head = room / 2;
  std::size_t tail = label.size() - (room - head - 1);
  while (head > 0 && is_utf8_continuation(label[head])) --head;
  while (tail < label.size() && is_utf8_continuation(label[tail])) ++tail;
  return label.substr(0, head) + "…" + label.substr(tail);
}

}  // namespace assay::report
