#include <fmt/format.h>

#include <algorithm>

#include "campaign/input_loader.h"
#include "cli/commands.h"
#include "cli/output_destination.h"
#include "kernel/frontends/input_files.h"
#include "kernel/frontends/languages/languages.h"
#include "kernel/support/option.h"
#include "report/files/graphviz.h"
#include "report/requirements/lint_json.h"
#include "report/requirements/lint_page.h"

namespace assay::cli {
namespace {

using review::LintFinding;

/// Returns the files of each model. A property file belongs to the model before it.
std::vector<StringList> group_files_by_model(const StringList& files) {
  std::vector<StringList> models;
  std::optional<std::size_t> in_word;
  for (const std::string& file : files) {
    if (languages::is_word_file(file) && in_word) {
      models[*in_word].push_back(file);
    } else if (!models.empty() && languages::is_properties_file(file)) {
      models.back().push_back(file);
    } else {
      if (languages::is_word_file(file)) in_word = models.size();
      models.push_back({file});
    }
  }
  return models;
}

/// An error in a file becomes a finding. An error in the command line is thrown.
report::LintReport lint_model(const StringList& files, const LintCommand& command) {
  frontends::Input input = languages::read_files(files, frontends::Purpose::Review);
  campaign::report_ignored_content(input, terminal_messages());
  input.constants = command.constants;
  report::LintReport found{input};
  try {
    found.instrumented = languages::instrument(input, "");
    found.findings = review::lint(found.instrumented, {command.effort.value_or(1)});
  } catch (const InputError& error) {
    for (Diagnostic diagnostic : error.diagnostics()) {
      if (!diagnostic.span.source || diagnostic.span.source->name == name_of(Option::Const)) throw;
      diagnostic.kind = "unreadable";
      found.findings.push_back(review::to_finding(diagnostic));
    }
  }
  return found;
}

}  // namespace

ExitStatus run_lint_command(const LintCommand& command) {
  const OutputDestination page(command.html, command.files.front(), ".html", report::outputs::review_page,
                               command.force);
  if (page.is_standard_output()) reject("the findings are printed, so the page needs a file");
  if (command.html) page.require_writable(command.files);
  std::vector<report::LintReport> reviews;
  for (const StringList& files : group_files_by_model(command.files))
    reviews.push_back(lint_model(files, command));
  if (command.html) {
    StringList inputs;
    for (const report::LintReport& review : reviews)
      std::ranges::copy(file_names_of(review.input), std::back_inserter(inputs));
    page.require_writable(inputs);
  }

  ExitStatus exit = ExitStatus::Done;
  for (const auto& [input, instrumented, findings] : reviews) {
    const ir::Model& model = instrumented.model;
    for (const LintFinding& finding : findings) {
      if (finding.waiver) continue;
      // An error that prevented reading part of the model counts as bad input, as in any other command.
      const bool is_bad_input = finding.kind == "syntax" || finding.kind == "unreadable";
      if (!command.json || is_bad_input)
        (command.json ? print_to_stderr : print)(report::describe(finding, model));
      if (finding.severity != review::note)
        exit = std::max(exit, is_bad_input ? ExitStatus::BadInput : ExitStatus::Violated);
    }
  }
  print(command.json ? report::lint_json(reviews) : report::summarise(reviews) + '\n');
  flush_output();
  if (command.html) page.write(report::lint_page(reviews, report::make_graphviz_renderer(warn)));
  return exit;
}

}  // namespace assay::cli
