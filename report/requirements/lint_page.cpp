#include "report/requirements/lint_page.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernel/frontends/input_files.h"
#include "kernel/requirements/review/diagrams.h"
#include "report/html/figure_list.h"

namespace assay::report {
namespace {

constexpr std::size_t max_diagrams = 40;  // The limit applies to each kind of diagram.

/// Graphviz would take minutes over a longer graph, and nobody could read it.
constexpr std::size_t max_graph_bytes = 40'000;

Html list_findings(const LintReport& reviewed) {
  Html open;
  std::vector<TextRow> waived{{"kind", "place", "finding", "reason"}};
  for (const review::LintFinding& finding : reviewed.findings) {
    if (finding.waiver) {
      waived.push_back({std::string(finding.kind), finding.span.source ? format_location(finding.span) : "",
                        finding.message, *finding.waiver});
    } else {
      open += html("<p>{} {}</p>\n", badge(finding.severity), finding.kind) +
              listing(describe(finding, reviewed.instrumented.model));
    }
  }
  return subsection("Findings", open) + subsection("Waived", table(waived));
}

Html diagram(const std::string& graph, const std::string& caption, const DotRenderer& draw) {
  if (graph.size() > max_graph_bytes)
    return paragraph(caption + " This one is too large for the page; `assay diagram` draws it.");
  const std::optional<std::string> drawn = draw(graph);
  const std::size_t start = drawn ? drawn->find("<svg") : std::string::npos;
  if (start == std::string::npos)
    return collapsible(caption + " Graphviz is missing, or could not draw it.", listing(graph));
  return html("<div class=graph>{}</div>", figure(drawn->substr(start), caption));
}

Html draw_diagrams(const LintReport& reviewed, const DotRenderer& draw) {
  const frontends::InstrumentedModel& instrumented = reviewed.instrumented;
  const review::LintFindings& findings = reviewed.findings;
  if (std::holds_alternative<ir::GuardedCommands>(instrumented.model.behaviour) ||
      std::ranges::count(findings, "syntax", &review::LintFinding::kind) > 0)
    return {};
  Html overview;
  if (instrumented.instances.size() > 1)
    overview += diagram(draw_architecture(instrumented, findings), "Instances and their connections.", draw);
  if (!instrumented.modes.empty())
    overview += diagram(draw_modes(instrumented, findings),
                        "Modes and their transitions. What a finding is about is red.", draw);
  const auto each = [&](const auto& items, std::string_view caption, const auto& graph_of) {
    FigureList figure_list(max_diagrams);
    for (std::size_t i = 0; i < items.size(); ++i)
      figure_list.add(
          [&] { return collapsible(items[i].name, diagram(graph_of(i), std::string(caption), draw)); });
    return figure_list.html();
  };
  return subsection("Overview", overview) +
         subsection(
             "Modes",
             instrumented.modules.empty()
                 ? Html()
                 : each(instrumented.modes, "The modules that run in it, and what they pass to each other.",
                        [&](std::size_t i) { return draw_modules(instrumented, findings, i); })) +
         subsection("Modules",
                    each(instrumented.modules, "What each value that it writes rests on.",
                         [&](std::size_t i) { return draw_variables(instrumented, findings, i); })) +
         subsection("Scenarios", each(instrumented.scenarios, "Its sequence chart.", [&](std::size_t i) {
                      return review::draw_chart(instrumented.scenarios[i]);
                    }));
}

}  // namespace

std::string lint_page(std::span<const LintReport> reviews, const DotRenderer& draw) {
  Html body = paragraph(summarise(reviews));
  std::vector<std::string> names;
  for (const LintReport& reviewed : reviews) {
    names.push_back(reviewed.input.model.name);
    Html inputs;
    for (const Source* source : sources_of(reviewed.input)) inputs += source_listing(*source);
    if (reviews.size() > 1) body += html("<h2>{}</h2>\n", names.back());
    body += list_findings(reviewed) + draw_diagrams(reviewed, draw) + subsection("Inputs", inputs);
  }
  return page(fmt::format("Review of {}", fmt::join(names, ", ")), body);
}

}  // namespace assay::report
