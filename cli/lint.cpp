#include <fmt/format.h>

#include <algorithm>

#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/destination.h"
#include "cli/graphviz.h"
#include "cli/json.h"
#include "cli/report/review_page.h"
#include "cli/translation_warnings.h"
#include "kernel/base/passage.h"
#include "kernel/languages/languages.h"

namespace assay::cli {
namespace {

using review::Finding;

/// The files of each model. A file of properties belongs to the model before it.
std::vector<Words> models_among(const Words& files) {
  std::vector<Words> models;
  std::optional<std::size_t> in_word;
  for (const std::string& file : files) {
    if (languages::is_word_part(file) && in_word) {
      models[*in_word].push_back(file);
    } else if (!models.empty() && languages::is_properties_file(file)) {
      models.back().push_back(file);
    } else {
      if (languages::is_word_part(file)) in_word = models.size();
      models.push_back({file});
    }
  }
  return models;
}

/// What is wrong with the command, and not in a file, is no finding.
Review review_of(const Words& files, const LintCommand& command) {
  front::Input input = languages::read_files(files, front::Purpose::Review);
  tell_what_is_unread(input);
  input.constants = command.constants;
  Review found{input};
  try {
    found.anatomy = languages::dissect(input, "");
    found.findings = review::lint(found.anatomy, {read_effort(command.effort)});
  } catch (const InputError& error) {
    for (Diagnostic refusal : error.diagnostics()) {
      if (!refusal.span.source || refusal.span.source->name.starts_with("--")) throw;
      refusal.kind = "unreadable";
      found.findings.push_back(review::finding_of(refusal));
    }
  }
  return found;
}

Json json_of(const Finding& finding, const ir::Model& model) {
  Json witness;
  for (const auto& [id, value] : shown_of(finding, model))
    witness[model[id].name] = value_of(model[id], value);
  const Passage* passage = finding.span.source ? passage_at(finding.span) : nullptr;
  Json json{{"kind", finding.kind},
            {"severity", finding.severity},
            {"subjects", finding.subjects},
            {"location", finding.span.source ? Json(locate(finding.span)) : Json()},
            {"message", finding.message},
            {"witness", std::move(witness)},
            {"hint", unless_empty(finding.hint)},
            {"context", passage != nullptr ? unless_empty(passage->context) : Json()},
            {"quote", passage != nullptr ? unless_empty(passage->quote) : Json()}};
  if (finding.waiver) json["reason"] = *finding.waiver;
  return json;
}

}  // namespace

Exit lint(const LintCommand& command) {
  const Destination page(command.html, command.files.front(), ".html", outputs::review_page, command.force);
  if (page.is_standard_output()) reject("the findings are printed, so the page needs a file");
  if (command.html) page.require_writable(command.files);
  std::vector<Review> reviews;
  for (const Words& files : models_among(command.files)) reviews.push_back(review_of(files, command));
  if (command.html) {
    Words inputs;
    for (const Review& review : reviews)
      std::ranges::copy(files_of(review.input), std::back_inserter(inputs));
    page.require_writable(inputs);
  }

  Json all{{"status", "complete"}, {"findings", Json::array()}, {"waived", Json::array()}};

  Exit exit = Exit::Done;
  for (const auto& [input, anatomy, findings] : reviews) {
    const ir::Model& model = anatomy.model;
    for (const Finding& finding : findings) {
      if (command.json) all[finding.waiver ? "waived" : "findings"].push_back(json_of(finding, model));
      if (finding.waiver) continue;
      // What has kept a part of the model from being read is bad input, as it is to any command.
      const bool is_bad_input = finding.kind == "syntax" || finding.kind == "unreadable";
      if (!command.json || is_bad_input) (command.json ? tell : print)(describe(finding, model));
      if (finding.severity != review::note)
        exit = std::max(exit, is_bad_input ? Exit::BadInput : Exit::Violated);
    }
  }
  print((command.json ? text_of(all, 2) : summarise(reviews)) + '\n');
  flush_output();
  if (command.html) page.write(report::review_page(reviews, drawing_by_graphviz()));
  return exit;
}

}  // namespace assay::cli
