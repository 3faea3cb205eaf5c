// `assay lint` looks for errors in models, and reports them as text, JSON or HTML.

#include <algorithm>

#include "cli/commands.h"
#include "cli/output_destination.h"
#include "kernel/frontends/input_files.h"
#include "report/files/graphviz.h"
#include "report/requirements/lint_json.h"
#include "report/requirements/lint_page.h"

namespace assay::cli {
namespace {

using campaign::LintReport;

/// Beside JSON, bad input still goes to standard error, as in any other command.
void print_findings(const LintReport& reviewed, bool is_json) {
  for (const review::LintFinding& finding : reviewed.findings) {
    if (finding.waiver || (is_json && !campaign::is_bad_input(finding))) continue;
    (is_json ? print_to_stderr : print)(report::describe(finding, reviewed.instrumented.model));
  }
}

}  // namespace

ExitStatus run_lint_command(const LintCommand& command) {
  const OutputDestination page(command.html, command.lint.files.front(), ".html",
                               report::outputs::review_page, command.force);
  if (page.is_standard_output()) reject("the findings are printed, so the page needs a file");
  if (command.html) page.require_writable(command.lint.files);
  const std::vector<LintReport> reviews = lint_models(command.lint, terminal_messages());
  if (command.html) {
    StringList inputs;
    for (const LintReport& reviewed : reviews)
      std::ranges::copy(file_names_of(reviewed.input), std::back_inserter(inputs));
    page.require_writable(inputs);
  }

  for (const LintReport& reviewed : reviews) print_findings(reviewed, command.json);
  print(command.json ? report::lint_json(reviews) : report::summarise(reviews) + '\n');
  flush_output();
  if (command.html) page.write(report::lint_page(reviews, report::make_graphviz_renderer(warn)));
  const campaign::LintOutcome outcome = campaign::outcome_of(reviews);
  if (outcome == campaign::LintOutcome::Clean) return ExitStatus::Done;
  return outcome == campaign::LintOutcome::BadInput ? ExitStatus::BadInput : ExitStatus::Violated;
}

}  // namespace assay::cli
