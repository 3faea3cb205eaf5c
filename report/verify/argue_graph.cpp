#include "report/verify/argue_graph.h"

#include <fmt/format.h>

#include <array>

#include "kernel/requirements/review/dot.h"
#include "report/verify/argue_text.h"

namespace assay::report {
namespace {

using review::dot_label;

std::string label_of(const argument::ArgumentNode& node, const argument::Claim* claim) {
  std::string label =
      dot_label(node.name) + dot_label(fmt::format("{}, by {}", name_of(node.verdict), node.rule_name));
  if (claim != nullptr) {
    label += dot_label(claim->system) + dot_label(claim->model);
    const std::array<std::pair<const char*, const std::vector<Span>*>, 4> directives{
        {{"assume", &claim->assumptions},
         {"restrict", &claim->restrictions},
         {"assert", &claim->assertions},
         {"cover", &claim->covers}}};
    for (const auto& [directive, formulas] : directives) {
      for (const Span& formula : *formulas)
        label += dot_label(fmt::format("{} {}", directive, formula.text()));
    }
    label += dot_label(claim->justification);
  }
  for (const argument::ProbabilityResult& probability : node.probabilities)
    label += dot_label(to_string(probability));
  return label + dot_label(describe_effort(node)) + dot_label(node.reason);
}

}  // namespace

std::string argument_to_dot(const argument::ProofPlan& plan, const argument::Assessment& assessment) {
  constexpr std::array colours{"#fdf0c2", "#d5edd0", "#f8cfcf"};  // Indexed by ClaimVerdict.
  std::string graph =
      "digraph argument {\n  rankdir=LR;\n  node [shape=box, style=filled, fontname=Helvetica, "
      "fontsize=10];\n  edge [dir=back];\n";
  const auto add_node = [&](std::size_t position) {
    const argument::ArgumentNode& node = assessment.nodes[position];
    graph += fmt::format("  n{} [label=\"{}\", fillcolor=\"{}\"{}];\n", position,
                         label_of(node, node.owner ? nullptr : &plan.steps[position].claim),
                         colours.at(static_cast<std::size_t>(node.verdict)),
                         node.owner ? R"(, style="filled,rounded")" : "");
  };
  for (std::size_t position = plan.steps.size(); position-- > 0;) {
    add_node(position);
    const auto [shown, rest] = select_shown_children(assessment, assessment.nodes[position]);
    for (const std::size_t child : shown) {
      if (assessment.nodes[child].owner) add_node(child);
      graph += fmt::format("  n{} -> n{};\n", position, child);
    }
    if (!rest.empty())
      graph += fmt::format("  rest{0} [label=\"{1}\", style=dashed];\n  n{0} -> rest{0};\n", position,
                           dot_label(rest));
  }
  return graph + "}\n";
}

}  // namespace assay::report
