#include "kernel/review/lint.h"

#include <algorithm>

#include "kernel/review/checks.h"

namespace assay::review {
namespace {

/// Code with an error is left out of the model, so a name on the same line may have a use that was not seen.
bool echoes_error(const Anatomy& anatomy, const Finding& finding) {
  if (finding.kind != "unused" && finding.kind != "uninitialised") return false;
  return std::ranges::any_of(anatomy.errors, [&](const Diagnostic& refusal) {
    if (!refusal.span.source || refusal.kind == "initial-value") return false;
    const std::string_view text = refusal.span.source->text;
    const std::size_t begin = text.substr(0, refusal.span.begin).find_last_of("\r\n") + 1;
    return text.substr(begin, text.find_first_of("\r\n", begin) - begin).find(finding.span.text()) !=
           std::string_view::npos;
  });
}

/// Each instance of a component, and each iteration of a loop, may repeat the same finding.
Findings in_order(const Anatomy& anatomy, Findings findings) {
  const auto key = [&](const Finding& finding) {
    const auto file = std::ranges::find(anatomy.files, finding.span.source, &Span::source);
    return std::tuple(file - anatomy.files.begin(), finding.span.begin, finding.kind, finding.message);
  };
  std::ranges::sort(findings, {}, key);
  findings.erase(std::ranges::unique(findings, {}, key).begin(), findings.end());
  return findings;
}

}  // namespace

Finding undecided(std::vector<std::string> subjects, const Span& span, const std::string& whether) {
  return {"undecided",
          warning,
          std::move(subjects),
          span,
          "it is undecided whether " + whether,
          "--effort gives Z3 more time"};
}

Finding finding_of(const Diagnostic& refusal) {
  return {.kind = refusal.kind,
          .severity = error,
          .subjects = refusal.subjects,
          .span = refusal.span,
          .message = refusal.message,
          .hint = refusal.hint,
          .is_waivable = false};
}

Findings find_overlaps(Anatomy& anatomy) {
  Inquest inquest(anatomy, {});
  Conclusions conclusions;
  ask_of_overlaps(anatomy, inquest, conclusions);
  inquest.settle();
  Findings findings;
  for (const Conclusion& conclude : conclusions) conclude(findings);
  return findings;
}

Findings lint(Anatomy& anatomy, const smt::Patience& patience) {
  Findings findings(anatomy.errors.size());
  std::ranges::transform(anatomy.errors, findings.begin(), finding_of);
  check_circles(anatomy, findings);

  Inquest inquest(anatomy, patience);
  Conclusions conclusions;
  ask_of_overlaps(anatomy, inquest, conclusions);
  const std::vector<const Inquest::Question*> firings = ask_of_transitions(anatomy, inquest, conclusions);
  ask_of_branches(anatomy, inquest, conclusions);
  (anatomy.model.script ? ask_of_ranges : ask_of_commands)(anatomy, inquest, conclusions);
  inquest.settle();
  for (const Conclusion& conclude : conclusions) conclude(findings);

  std::vector<bool> may_fire(firings.size());
  for (std::size_t i = 0; i < firings.size(); ++i)
    may_fire[i] = !firings[i]->is_impossible() || anatomy.transitions[i].has_switch;
  const ModeGraph graph(anatomy, may_fire);
  check_modes(anatomy, graph, findings);
  check_data_flow(anatomy, graph, findings);
  std::erase_if(findings, [&](const Finding& finding) { return echoes_error(anatomy, finding); });
  heed_remarks(anatomy, findings);
  return in_order(anatomy, std::move(findings));
}

}  // namespace assay::review
