// Draws a scenario as a message sequence chart in Graphviz's DOT language. Each sender or receiver has a
// vertical *lifeline*, and each event has a row. The layout is fixed, so every node is given an explicit
// position. `draw_chart` is declared in diagrams.h.

#include <fmt/format.h>

#include <algorithm>

#include "kernel/requirements/review/diagrams.h"
#include "kernel/requirements/review/dot.h"

namespace assay::review {
namespace {

// These sizes are in inches.
constexpr double column_width = 2.1, row_height = 0.6;

std::vector<std::string> lifelines_of(const InstrumentedModel::Scenario& scenario) {
  std::vector<std::string> lifelines;
  for (const InstrumentedModel::Event& event : scenario.events) {
    for (const std::string& name : {event.from, event.to}) {
      if (!name.empty() && std::ranges::count(lifelines, name) == 0)
        lifelines.insert(name == "environment" ? lifelines.begin() : lifelines.end(), name);
    }
  }
  if (lifelines.empty()) lifelines.emplace_back("system");
  return lifelines;
}

}  // namespace

std::string draw_chart(const InstrumentedModel::Scenario& scenario) {
  const std::vector<std::string> lifelines = lifelines_of(scenario);
  const auto last_column = static_cast<double>(lifelines.size() - 1);
  std::string text = fmt::format(
      "digraph {{\n  layout=neato; outputorder=edgesfirst; label=\"{}\"; labelloc=t; labeljust=l; "
      "fontname=Helvetica;\n"
      "  node [shape=plain, fontname=Helvetica, fontsize=10];\n",
      dot_label("Scenario " + scenario.name));
  int nodes = 0;
  const auto place = [&](double column, double row, std::string_view words = {},
                         std::string_view attributes = {}) {
    text += fmt::format("  n{} [pos=\"{:.2f},{:.2f}!\", label=\"{}\"{}];\n", nodes, column * column_width,
                        -row * row_height, dot_label(words), attributes);
    return nodes++;
  };
  const auto line = [&](int from, int to, std::string_view attributes) {
    text += fmt::format("  n{} -> n{} [{}];\n", from, to, attributes);
  };
  constexpr std::string_view point = ", shape=point, width=0";
  const auto column_of = [&](const std::string& name) {
    return static_cast<double>(std::ranges::find(lifelines, name) - lifelines.begin());
  };

  double row = 0;
  for (std::size_t i = 0; i < scenario.events.size(); ++i) {
    const InstrumentedModel::Event& event = scenario.events[i];
    if (i > 0 && i == scenario.premise_count) {
      const int word = place(-0.4, row += 0.7, "then");
      line(word, place(last_column + 0.3, row, {}, point), "dir=none, style=dotted");
    }
    ++row;
    if (!event.timing.empty()) place(last_column + 0.75, row, event.timing, ", fontcolor=\"#6e7781\"");
    if (event.from.empty()) {
      place(last_column / 2, row, event.text,
            R"(, shape=hexagon, height=0.35, margin=0, style=filled, fillcolor="#fff8c5")");
      continue;
    }
    const double from = column_of(event.from);
    const double to = column_of(event.to) + (event.from == event.to ? 0.3 : 0);
    const int tail = place(from, row, {}, point);
    line(tail, place(to, row, {}, point), "");
    place(from + (to > from ? 0.5 : -0.5), row - 0.22, event.text);
  }
  for (const std::string& name : lifelines) {
    const int head =
        place(column_of(name), 0, name, R"(, shape=box, height=0.35, style=filled, fillcolor="#f6f8fa")");
    line(head, place(column_of(name), row + 0.7, {}, point), R"(dir=none, style=dashed, color="#8c959f")");
  }
  return text + "}\n";
}

}  // namespace assay::review
