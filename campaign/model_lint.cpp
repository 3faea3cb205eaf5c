#include "campaign/model_lint.h"

#include <algorithm>

#include "campaign/input_loader.h"
#include "campaign/option_validation.h"
#include "kernel/frontends/languages/languages.h"

namespace assay::campaign {
namespace {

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

/// An error in a file becomes a finding. An error in the options is thrown.
LintReport lint_model(const StringList& files, const LintOptions& options, MessageSink& messages) {
  frontends::Input input = languages::read_files(files, frontends::Purpose::Review);
  report_ignored_content(input, messages);
  input.constants = options.constants;
  LintReport found{input};
  try {
    found.instrumented = languages::instrument(input, "");
    found.findings = review::lint(found.instrumented, {options.effort.value_or(1)});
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

std::vector<LintReport> lint_models(const LintOptions& options, MessageSink& messages) {
  require_within(Option::Effort, options.effort, valid::effort);
  std::vector<LintReport> reports;
  for (const StringList& files : group_files_by_model(options.files))
    reports.push_back(lint_model(files, options, messages));
  return reports;
}

bool is_bad_input(const review::LintFinding& finding) {
  return finding.kind == "syntax" || finding.kind == "unreadable";
}

LintOutcome outcome_of(std::span<const LintReport> reports) {
  LintOutcome worst = LintOutcome::Clean;
  for (const LintReport& report : reports) {
    for (const review::LintFinding& finding : report.findings) {
      if (finding.waiver || finding.severity == review::note) continue;
      worst = std::max(worst, is_bad_input(finding) ? LintOutcome::BadInput : LintOutcome::Findings);
    }
  }
  return worst;
}

}  // namespace assay::campaign
