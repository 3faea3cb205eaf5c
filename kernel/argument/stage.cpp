#include "kernel/argument/stage.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "kernel/base/spelling.h"
#include "kernel/front/grid.h"
#include "kernel/languages/languages.h"

namespace assay::argument {
namespace {

std::vector<const Claim*> all_claims(const File& file) {
  std::vector<const Claim*> claims;
  for (const std::vector<Claim>* some : {&file.claims, &file.strays}) {
    for (const Claim& claim : *some) claims.push_back(&claim);
  }
  return claims;
}

std::vector<std::string> files_of(const Claim& claim) {
  std::vector<std::string> files{claim.model};
  files.insert(files.end(), claim.parts.begin(), claim.parts.end());
  if (claim.properties) files.push_back(*claim.properties);
  return files;
}

/// Runs the action and collects its errors. An error with no location in a file is made to point at the
/// claim.
void on_behalf_of(const Claim& claim, Diagnostics& errors, const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    std::vector<Diagnostic> found = error.diagnostics();
    for (Diagnostic& diagnostic : found) {
      if (!diagnostic.span.source) {
        diagnostic.span = claim.model_span;
      } else if (diagnostic.span.source->name == "--const" && claim.constants_span.source) {
        diagnostic.span = claim.constants_span;
      }
    }
    errors.add(InputError(found));
  }
}

std::vector<Span> clauses_of(const Claim& claim) {
  std::vector<Span> clauses;
  for (const auto* some :
       {&claim.assumptions, &claim.restrictions, &claim.assertions, &claim.covers, &claim.cases})
    clauses.insert(clauses.end(), some->begin(), some->end());
  for (const std::optional<Span>& one : {claim.invariant, claim.round}) {
    if (one) clauses.push_back(*one);
  }
  return clauses;
}

/// A ClaimModel whose formulas are still being collected.
struct Draft {
  const Claim* first_claim;
  front::Input input;
  std::shared_ptr<Stage> stage;
  std::set<std::string_view> texts;
};

Draft draft_for(const Claim& claim, const Library& library) {
  Draft draft{&claim, library.at(files_key(claim)), std::make_shared<Stage>()};
  front::Input& input = draft.input;
  input.constants = claim.constants;
  input.purpose = front::Purpose::Argument;
  const front::Grid grid(languages::read_document(input)->axes(), 1, front::max_questions);
  if (grid.size() > 1)
    reject(claim.constants_span, "a claim is about one model, so its constants take no ranges");
  std::set<std::string> settings;
  for (const front::Axis& axis : grid.axes())
    settings.insert(fmt::format("{}={}", axis.name, axis.values.front()));
  Stage& stage = *draft.stage;
  stage.name = claim.model + (settings.empty() ? "" : " at " + grid.spell(0));
  stage.files = languages::digest_of_files(input);
  stage.identity = fmt::format("{} {}", stage.files, fmt::join(settings, ","));
  stage.text = input.model.text;
  for (const Source& imported : input.imports) stage.text += '\n' + imported.text;
  return draft;
}

void lower(const Draft& draft) {
  const std::unique_ptr<front::Document> document = languages::read_document(draft.input);
  const std::vector<ir::Value> constants = front::Grid(document->axes(), 1, 1)[0];
  std::vector<front::Question> questions;
  questions.reserve(draft.input.clauses.size());
  for (std::size_t i = 0; i < draft.input.clauses.size(); ++i) questions.push_back({i, constants});
  front::Reading reading = document->lower(constants, questions);
  draft.stage->model = std::make_shared<ir::Model>(std::move(reading.model));
  ir::Model& model = *draft.stage->model;
  draft.stage->fault =
      model.script ? model.script->fault : model.add({"", ir::Type::Bool, {0, 1}, 0, ir::Role::Hidden});
  Diagnostics errors;
  for (std::size_t i = 0; i < questions.size(); ++i) {
    errors.attempt([&] {
      const Span& written = draft.input.clauses[i];
      const front::Property& property = document->properties()[i];
      if (const auto* error = std::get_if<InputError>(&reading.queries[i])) throw InputError(*error);
      if (property.is_reward) reject(written, "an argument cannot be about an expected value");
      const auto& query = std::get<logic::Query>(reading.queries[i]);
      draft.stage->statements.emplace(
          written.text(), Statement{logic::Clause::of(query, property.text, written), property.quantifier,
                                    query.threshold, property.speaks_of_fault});
    });
  }
  errors.throw_if_any();
}

}  // namespace

std::string files_key(const Claim& claim) {
  std::string key = claim.model + '\n' + claim.properties.value_or("");
  for (const std::string& part : claim.parts) key += '\n' + part;
  return key;
}

Library read_library(const File& file) {
  Library library;
  Diagnostics errors;
  for (const Claim* claim : all_claims(file)) {
    if (claim->model.empty() || library.contains(files_key(*claim))) continue;
    on_behalf_of(*claim, errors,
                 [&] { library[files_key(*claim)] = languages::read_files(files_of(*claim)); });
  }
  errors.throw_if_any();
  return library;
}

std::vector<ir::VarId> Stage::find_variables(const Span& written) const {
  const std::string wanted(front::as_name(written));
  std::vector<ir::VarId> found;
  std::vector<std::string> known;
  for (std::uint32_t i = 0; i < model->variables.size(); ++i) {
    const ir::Variable& variable = model->variables[i];
    if (!variable.is_declared()) continue;
    if (variable.name == wanted || variable.name.starts_with(wanted + '[')) found.push_back(ir::VarId{i});
    known.push_back(variable.name.substr(0, variable.name.find('[')));
  }
  if (found.empty())
    reject(written, fmt::format("{} has no variable '{}'", name, wanted), did_you_mean(wanted, known));
  return found;
}

std::vector<std::shared_ptr<Stage>> make_stages(const File& file, const Library& library) {
  std::map<std::string, Draft> drafts;  // Keyed by ClaimModel::identity.
  std::map<std::string, Draft*> by_spelling;
  std::vector<std::shared_ptr<Stage>> stages;
  Diagnostics errors;
  for (const Claim* claim : all_claims(file)) {
    stages.emplace_back();
    if (claim->model.empty()) continue;
    on_behalf_of(*claim, errors, [&] {
      Draft*& draft = by_spelling[fmt::format("{}\n{}", files_key(*claim), fmt::join(claim->constants, ","))];
      if (draft == nullptr) {
        const Draft made = draft_for(*claim, library);
        draft = &drafts.try_emplace(made.stage->identity, made).first->second;
      }
      for (const Span& clause : clauses_of(*claim)) {
        if (draft->texts.insert(clause.text()).second) draft->input.clauses.push_back(clause);
      }
      stages.back() = draft->stage;
    });
  }
  errors.throw_if_any();
  for (const auto& entry : drafts)
    on_behalf_of(*entry.second.first_claim, errors, [&] { lower(entry.second); });
  errors.throw_if_any();
  return stages;
}

}  // namespace assay::argument
