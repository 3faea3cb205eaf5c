#include "kernel/tesl/render.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernel/support/option.h"
#include "kernel/support/syntax/svg.h"
#include "kernel/support/syntax/vcd_header.h"

namespace assay::tesl {
namespace {

/// Formats the tag exactly if that is short, and otherwise rounds it to `digits` significant digits.
std::string format_tag(const std::optional<Rational>& tag, int digits) {
  if (!tag) return {};
  const std::string exact = tag->to_string();
  const bool fits =
      exact.size() <= static_cast<std::size_t>(digits) + 2 && exact.find('/') == std::string::npos;
  return fits ? exact : fmt::format("{:.{}g}", tag->to_double(), digits);
}

std::string escape_tex(std::string_view name) {
  std::string text;
  for (const char c : name) text += c == '_' ? "\\_" : std::string(1, c);
  return text;
}

std::size_t drawn_instant_count(const TeslRun& run) {
  return std::min(run.instants.size(), max_instants_drawn);
}

}  // namespace

std::string as_table(const TeslRun& run, const ClockIds& clocks) {
  std::vector<std::vector<std::string>> rows{{""}};
  for (const ClockId clock : clocks) rows[0].push_back(run.model->clocks[clock].name);
  for (std::size_t instant = 0; instant < std::min(run.instants.size(), max_instants_printed); ++instant) {
    std::vector<std::string>& row = rows.emplace_back(1, fmt::format("[{}]", instant + 1));
    for (const ClockId clock : clocks)
      row.push_back(fmt::format(
          "{} {}", std::string_view(" ^-x").at(static_cast<std::size_t>(run.instants[instant][clock])),
          format_tag(run.tag(instant, clock), 9)));
  }
  std::vector<std::size_t> widths(clocks.size() + 1);
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) text += fmt::format("{:<{}}  ", row[i], widths[i]);
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  if (run.instants.size() > max_instants_printed)
    text += fmt::format("... and {} more instants, which @output and {} have\n",
                        run.instants.size() - max_instants_printed, Option::Json);
  for (const std::string& note : run.notes) text += note + '\n';
  return text;
}

std::string as_vcd(const TeslRun& run, const ClockIds& clocks) {
  std::string events;
  for (const ClockId clock : clocks)
    events += syntax::vcd_declaration("event 1", fmt::format("c{}", clock), run.model->clocks[clock].name);
  std::string text = syntax::vcd_header("1 s", syntax::vcd_scope("tesl", events));
  for (std::size_t instant = 0; instant < run.instants.size(); ++instant) {
    text += fmt::format("#{}\n", instant);
    for (const ClockId clock : clocks) {
      if (run.instants[instant][clock] == tick_present) text += fmt::format("1c{}\n", clock);
    }
  }
  return text;
}

std::string as_csv(const TeslRun& run, const ClockIds& clocks) {
  std::vector<std::string> cells;
  for (const ClockId clock : clocks) cells.push_back(run.model->clocks[clock].name);
  std::string text = fmt::format("{}\n", fmt::join(cells, ","));
  for (std::size_t instant = 0; instant < run.instants.size(); ++instant) {
    for (std::size_t i = 0; i < clocks.size(); ++i) cells[i] = format_tag(run.tag(instant, clocks[i]), 16);
    text += fmt::format("{}\n", fmt::join(cells, ","));
  }
  return text;
}

std::string as_tikz(const TeslRun& run, const ClockIds& clocks) {
  std::string text = "\\begin{tikzpicture}[x=1.4cm, y=-1cm, font=\\scriptsize]\n";
  for (std::size_t instant = 1; instant <= drawn_instant_count(run); ++instant)
    text += fmt::format("  \\draw[gray, dotted] ({0},-0.7) node[above] {{{0}}} -- ({0},{1});\n", instant,
                        std::ssize(clocks) - 1);
  for (std::size_t row = 0; row < clocks.size(); ++row) {
    text += fmt::format("  \\draw[->] (0.4,{0}) node[left] {{{1}}} -- ({2}.6,{0});\n", row,
                        escape_tex(run.model->clocks[clocks[row]].name), drawn_instant_count(run));
    for (std::size_t instant = 0; instant < drawn_instant_count(run); ++instant) {
      const std::string at = fmt::format("({},{})", instant + 1, row);
      const char value = run.instants[instant][clocks[row]];
      if (value == tick_present) text += fmt::format("  \\draw[->, very thick] {} -- ++(0,-0.5);\n", at);
      if (value == tick_killed) text += fmt::format("  \\node at {} {{$\\times$}};\n", at);
      if (const auto tag = run.tag(instant, clocks[row]))
        text += fmt::format("  \\node[below] at {} {{{}}};\n", at, format_tag(tag, 5));
    }
  }
  return text + "\\end{tikzpicture}\n";
}

std::string as_tex(const TeslRun& run, const ClockIds& clocks) {
  // The page is cropped to the picture by hand, so that only the class `article` is needed.
  return "\\documentclass{article}\n\\usepackage{tikz}\n\\begin{document}\n\\setbox0=\\hbox{%\n" +
         as_tikz(run, clocks) +
         "}\n\\pdfpagewidth=\\dimexpr\\wd0+1cm\\relax\n\\pdfpageheight=\\dimexpr\\ht0+\\dp0+1cm\\relax\n"
         "\\pdfhorigin=5mm\n\\pdfvorigin=5mm\n\\shipout\\box0\n\\end{document}\n";
}

std::string as_svg(const TeslRun& run, const ClockIds& clocks) {
  using svg::Anchor;
  constexpr double column = 56;
  constexpr double line = 42;
  double margin = 0;
  for (const ClockId clock : clocks)
    margin = std::max(margin, 8.0 * static_cast<double>(run.model->clocks[clock].name.size()) + 16);
  const auto x_of = [&](std::size_t instant) {
    return margin + column * (static_cast<double>(instant) + 0.5);
  };
  const double right = x_of(drawn_instant_count(run)) - column / 2;
  const double height = line * static_cast<double>(clocks.size() + 1);
  std::string content;
  for (std::size_t instant = 0; instant < drawn_instant_count(run); ++instant) {
    content +=
        svg::text(x_of(instant), 14, std::to_string(instant + 1), svg::faint_text_colour, Anchor::Middle);
    content += svg::path(fmt::format("M{} 20V{}", x_of(instant), height - line / 2), {svg::grid_colour});
  }
  double y = 8;
  for (const ClockId clock : clocks) {
    y += line;
    content += svg::text(margin - 8, y + 4, run.model->clocks[clock].name, svg::text_colour, Anchor::End);
    content += svg::path(fmt::format("M{} {}H{}", margin, y, right), {svg::faint_text_colour});
    for (std::size_t instant = 0; instant < drawn_instant_count(run); ++instant) {
      const char value = run.instants[instant][clock];
      const double x = x_of(instant);
      if (value == tick_present)
        content += svg::path(fmt::format("M{} {}v-18m-4 6l4-6 4 6", x, y), {svg::run_colour, 2});
      if (value == tick_killed)
        content += svg::path(fmt::format("M{} {}l8 8m0-8l-8 8", x - 4, y - 4), {svg::alert_colour});
      if (const auto tag = run.tag(instant, clock))
        content += svg::text(x, y + 14, format_tag(tag, 5), svg::text_colour, Anchor::Middle);
    }
  }
  return svg::document(right + 8, height, "The ticks and tags of a run", content);
}

std::string describe_ticks(std::string_view cube, const TeslModel& model) {
  std::string text;
  for (ClockId clock = 0; clock < std::min(model.clocks.size(), cube.size()); ++clock) {
    if (cube[clock] == tick_present) text += (text.empty() ? "" : " ") + model.clocks[clock].name;
  }
  return text;
}

}  // namespace assay::tesl
