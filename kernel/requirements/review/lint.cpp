#include "kernel/requirements/review/lint.h"

#include <algorithm>

#include "kernel/requirements/review/checks.h"
#include "kernel/support/match.h"
#include "kernel/support/option.h"

namespace assay::review {
namespace {

/// Whether an "unused" or "uninitialised" finding may only be a consequence of an error. Code with an error
/// is left out of the model, so a name on the same line may have a use that was not seen.
bool is_caused_by_error(const InstrumentedModel& instrumented, const LintFinding& finding) {
  if (finding.kind != "unused" && finding.kind != "uninitialised") return false;
  return std::ranges::any_of(instrumented.errors, [&](const Diagnostic& diagnostic) {
    if (!diagnostic.span.source || diagnostic.kind == "initial-value") return false;
    const std::string_view text = diagnostic.span.source->text;
    const std::size_t begin = text.substr(0, diagnostic.span.begin).find_last_of("\r\n") + 1;
    return text.substr(begin, text.find_first_of("\r\n", begin) - begin).find(finding.span.text()) !=
           std::string_view::npos;
  });
}

/// Each instance of a component, and each iteration of a loop, may repeat the same finding.
LintFindings sort_and_deduplicate(const InstrumentedModel& instrumented, LintFindings findings) {
  const auto key = [&](const LintFinding& finding) {
    const auto file = std::ranges::find(instrumented.files, finding.span.source, &Span::source);
    return std::tuple(file - instrumented.files.begin(), finding.span.begin, finding.kind, finding.message);
  };
  std::ranges::sort(findings, {}, key);
  findings.erase(std::ranges::unique(findings, {}, key).begin(), findings.end());
  return findings;
}

}  // namespace

LintFinding undecided_finding(std::vector<std::string> subjects, const Span& span,
                              const std::string& whether) {
  return {"undecided",
          warning,
          std::move(subjects),
          span,
          "it is undecided whether " + whether,
          fmt::format("{} gives Z3 more time", Option::Effort)};
}

LintFinding to_finding(const Diagnostic& diagnostic) {
  return {.kind = diagnostic.kind,
          .severity = error,
          .subjects = diagnostic.subjects,
          .span = diagnostic.span,
          .message = diagnostic.message,
          .hint = diagnostic.hint,
          .is_waivable = false};
}

LintFindings find_overlaps(InstrumentedModel& instrumented) {
  ReachabilityOracle oracle(instrumented, {});
  FindingReporters reporters;
  add_overlap_checks(instrumented, oracle, reporters);
  if (!reporters.empty()) oracle.solve();
  LintFindings findings;
  for (const FindingReporter& report : reporters) report(findings);
  return findings;
}

LintFindings lint(InstrumentedModel& instrumented, const smt::SolverBudget& solver_budget) {
  LintFindings findings(instrumented.errors.size());
  std::ranges::transform(instrumented.errors, findings.begin(), to_finding);
  check_circular_dependencies(instrumented, findings);

  ReachabilityOracle oracle(instrumented, solver_budget);
  FindingReporters reporters;
  add_overlap_checks(instrumented, oracle, reporters);
  const std::vector<const ReachabilityOracle::ReachabilityQuery*> firings =
      add_transition_checks(instrumented, oracle, reporters);
  add_branch_checks(instrumented, oracle, reporters);
  const auto add_checks = match(
      instrumented.model.behaviour, [](const ir::GuardedCommands&) { return &add_command_checks; },
      [](const ir::Script&) { return &add_range_checks; });
  add_checks(instrumented, oracle, reporters);
  oracle.solve();
  for (const FindingReporter& report : reporters) report(findings);

  std::vector<bool> may_fire(firings.size());
  for (std::size_t i = 0; i < firings.size(); ++i)
    may_fire[i] = !firings[i]->is_impossible() || instrumented.transitions[i].has_bool_constant;
  const ModeGraph graph(instrumented, may_fire);
  check_modes(instrumented, graph, findings);
  check_data_flow(instrumented, graph, findings);
  std::erase_if(findings,
                [&](const LintFinding& finding) { return is_caused_by_error(instrumented, finding); });
  apply_directives(instrumented, findings);
  return sort_and_deduplicate(instrumented, std::move(findings));
}

}  // namespace assay::review
