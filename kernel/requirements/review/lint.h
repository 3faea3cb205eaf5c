#pragma once

#include "kernel/requirements/reachability/block_runner.h"
#include "kernel/requirements/reachability/footprint.h"

/// Lint: finds likely defects in a model without a property to check, by static checks and by reachability
/// queries.
namespace assay::review {

using frontends::InstrumentedModel;

inline constexpr std::string_view error = "error", warning = "warning", note = "note";

/// One likely defect. docs/reference/lint.md lists the kinds.
struct LintFinding {
  std::string_view kind, severity;
  std::vector<std::string> subjects;  ///< The elements that it is about. A mode comes first.
  Span span;
  std::string message, hint;
  reachability::PartialAssignment witness;  ///< Values of variables that show the defect, if any.
  /// A user can accept a finding with a `// waive` comment in the model. This is then the reason given there.
  std::optional<std::string> waiver;
  bool is_waivable = true;
};

using LintFindings = std::vector<LintFinding>;

/// Returns the findings in source order. It adds its own probes to the model.
LintFindings lint(InstrumentedModel& instrumented, const smt::SolverBudget& solver_budget);
/// Reports only the transitions that are not known to be mutually exclusive. It ignores waivers.
LintFindings find_overlaps(InstrumentedModel& instrumented);

LintFinding to_finding(const Diagnostic& diagnostic);

}  // namespace assay::review
