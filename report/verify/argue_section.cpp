// Writes the part of the HTML page for `assay argue`: the verdict of the root claim, what it relies on
// without proof, the tree of claims, and any counterexample. `job_section` is declared in argue_presenter.h.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "kernel/verify/jobs/argue_result.h"
#include "report/verify/argue_presenter.h"
#include "report/verify/argue_text.h"
#include "report/verify/leaf_presenter.h"

namespace assay::report {
namespace {

using argument::ArgumentNode;
using argument::Assessment;

/// Lists the parts of the claim as its author wrote them.
std::vector<TextRow> claim_rows(const argument::Claim& claim) {
  std::vector<TextRow> rows;
  if (!claim.system.empty()) rows.push_back({"system", claim.system});
  if (!claim.model.empty())
    rows.push_back({"model", fmt::format("{} {}", claim.model, fmt::join(claim.constants, ","))});
  const auto add = [&](const char* name, const std::vector<Span>& formulas) {
    for (const Span& formula : formulas) rows.push_back({name, std::string(formula.text())});
  };
  add("assumes", claim.assumptions);
  add("restricts to", claim.restrictions);
  add("asserts", claim.assertions);
  add("covers", claim.covers);
  if (!claim.justification.empty()) rows.push_back({"justification", claim.justification});
  return rows;
}

class ArgumentTreeRenderer {
 public:
  ArgumentTreeRenderer(const argument::ProofPlan& plan, const Assessment& all) : plan_(plan), all_(all) {
    render_node(all.root);
  }

  Html tree() const { return html("<ul class=tree>{}</ul>\n", items_); }

 private:
  void render_node(std::size_t position) {
    const ArgumentNode& node = all_.nodes[position];
    items_ += html("<li><strong>{}</strong> {} ", node.name, badge(verdict_word(node)));
    if (!rendered_.insert(position).second) {
      items_ += html("<small>as above</small></li>\n");
      return;
    }
    const std::string effort = describe_effort(node);
    if (node.rule_name != "condition")
      items_ += html("<small>by {}{}{}</small>", node.rule_name, effort.empty() ? "" : "; ", effort);
    std::vector<TextRow> rows =
        node.owner ? std::vector<TextRow>{} : claim_rows(plan_.steps.at(position).claim);
    for (const argument::ProbabilityResult& probability : node.probabilities)
      rows.push_back({"sampled", to_string(probability)});
    if (!node.reason.empty() && (!node.owner || node.verdict == argument::ClaimVerdict::Unproven))
      rows.push_back({"reason", node.reason});
    items_ += definition_list(rows);
    const auto [shown, rest] = select_shown_children(all_, node);
    items_ += html("<ul>");
    for (const std::size_t child : shown) render_node(child);
    if (!rest.empty()) items_ += html("<li><small>{}</small></li>", rest);
    items_ += html("</ul></li>\n");
  }

  const argument::ProofPlan& plan_;
  const Assessment& all_;
  std::set<std::size_t> rendered_;
  Html items_;
};

Html list_trusted_assumptions(const Assessment& all) {
  if (all.trusted.empty()) return paragraph("Nothing but its model.");
  return table(verify::trusted_item_fields().text_table(all.trusted));
}

Html draw_root_counterexample(const verify::ArgueJob& job, const Assessment& all) {
  const std::unique_ptr<verify::Counterexample> found = counterexample_of(job, all);
  if (!found) return {};
  std::string asserted;
  for (const Span& formula : job.plan().steps.back().claim.assertions)
    asserted.append(formula.text()).append(" ");
  return draw_counterexample(*found, all.nodes[all.root].name, asserted);
}

}  // namespace

Html job_section(const verify::ArgueJob& job) {
  const Assessment all = job.assessment();
  return html("<p>The root, <strong>{}</strong>, is {} {}</p>\n", all.nodes[all.root].name,
              badge(name_of(all.verdict())), describe_confidence(all)) +
         diagnostics_block(fmt::format("{}{}", describe_warnings(job), fmt::join(all.errors, ""))) +
         subsection("What the root rests on", list_trusted_assumptions(all)) +
         subsection("The argument", ArgumentTreeRenderer(job.plan(), all).tree()) +
         subsection("What is wrong", listing(describe_witness(all)) + draw_root_counterexample(job, all));
}

}  // namespace assay::report
