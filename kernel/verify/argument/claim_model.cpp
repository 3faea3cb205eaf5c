#include "kernel/verify/argument/claim_model.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "kernel/frontends/languages/languages.h"
#include "kernel/frontends/sweep_grid.h"
#include "kernel/support/option.h"
#include "kernel/support/spelling.h"

namespace assay::argument {
namespace {

std::vector<const Claim*> all_claims(const ArgumentFile& file) {
  std::vector<const Claim*> claims;
  for (const std::vector<Claim>* some : {&file.claims, &file.unused_claims}) {
    for (const Claim& claim : *some) claims.push_back(&claim);
  }
  return claims;
}

std::vector<std::string> files_of(const Claim& claim) {
  std::vector<std::string> files{claim.model};
  files.insert(files.end(), claim.extra_model_files.begin(), claim.extra_model_files.end());
  if (claim.properties) files.push_back(*claim.properties);
  return files;
}

/// Runs the action and collects its errors. An error with no location in a file is made to point at the
/// claim.
void attribute_errors_to(const Claim& claim, Diagnostics& errors, const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    std::vector<Diagnostic> found = error.diagnostics();
    for (Diagnostic& diagnostic : found) {
      if (!diagnostic.span.source) {
        diagnostic.span = claim.model_span;
      } else if (diagnostic.span.source->name == name_of(Option::Const) && claim.constants_span.source) {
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
struct ClaimModelDraft {
  const Claim* first_claim;
  frontends::Input input;
  std::shared_ptr<ClaimModel> claim_model;
  std::set<std::string_view> texts;
};

ClaimModelDraft draft_for(const Claim& claim, const ModelFiles& model_files) {
  ClaimModelDraft draft{&claim, model_files.at(files_key(claim)), std::make_shared<ClaimModel>()};
  frontends::Input& input = draft.input;
  input.constants = claim.constants;
  input.purpose = frontends::Purpose::Argument;
  const frontends::SweepGrid grid(languages::load_model(input)->axes(), 1, frontends::max_queries);
  if (grid.size() > 1)
    reject(claim.constants_span, "a claim is about one model, so its constants take no ranges");
  std::set<std::string> settings;
  for (const frontends::SweepAxis& axis : grid.axes())
    settings.insert(fmt::format("{}={}", axis.name, axis.values.front()));
  ClaimModel& claim_model = *draft.claim_model;
  claim_model.name = claim.model + (settings.empty() ? "" : " at " + grid.format_point(0));
  claim_model.files_digest = languages::digest_of_files(input);
  claim_model.identity = fmt::format("{} {}", claim_model.files_digest, fmt::join(settings, ","));
  claim_model.text = input.model.text;
  for (const Source& imported : input.imports) claim_model.text += '\n' + imported.text;
  return draft;
}

void lower(const ClaimModelDraft& draft) {
  const std::unique_ptr<frontends::ParsedModel> parsed = languages::load_model(draft.input);
  const std::vector<ir::Value> constants = frontends::SweepGrid(parsed->axes(), 1, 1)[0];
  std::vector<frontends::QueryRequest> requests;
  requests.reserve(draft.input.extra_properties.size());
  for (std::size_t i = 0; i < draft.input.extra_properties.size(); ++i) requests.push_back({i, constants});
  frontends::LoweredModel lowered = parsed->lower(constants, requests);
  draft.claim_model->model = std::make_shared<ir::Model>(std::move(lowered.model));
  ir::Model& model = *draft.claim_model->model;
  draft.claim_model->fault =
      model.fault() ? *model.fault() : model.add({"", ir::Type::Bool, {0, 1}, 0, ir::Role::Hidden});
  Diagnostics errors;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    errors.attempt([&] {
      const Span& written = draft.input.extra_properties[i];
      const frontends::Property& property = parsed->properties()[i];
      if (const auto* error = std::get_if<InputError>(&lowered.queries[i])) throw InputError(*error);
      if (property.is_reward) reject(written, "an argument cannot be about an expected value");
      const auto& query = std::get<logic::Query>(lowered.queries[i]);
      draft.claim_model->statements.emplace(
          written.text(), ClaimStatement{logic::AnnotatedFormula::from_query(query, property.text, written),
                                         property.quantifier, query.threshold, property.mentions_fault});
    });
  }
  errors.throw_if_any();
}

}  // namespace

std::string files_key(const Claim& claim) {
  std::string key = claim.model + '\n' + claim.properties.value_or("");
  for (const std::string& part : claim.extra_model_files) key += '\n' + part;
  return key;
}

ModelFiles read_model_files(const ArgumentFile& file) {
  ModelFiles model_files;
  Diagnostics errors;
  for (const Claim* claim : all_claims(file)) {
    if (claim->model.empty() || model_files.contains(files_key(*claim))) continue;
    attribute_errors_to(*claim, errors,
                        [&] { model_files[files_key(*claim)] = languages::read_files(files_of(*claim)); });
  }
  errors.throw_if_any();
  return model_files;
}

std::vector<ir::VarId> ClaimModel::find_variables(const Span& written) const {
  const std::string wanted(frontends::as_property_name(written));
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

std::vector<std::shared_ptr<ClaimModel>> make_claim_models(const ArgumentFile& file,
                                                           const ModelFiles& model_files) {
  std::map<std::string, ClaimModelDraft> drafts;  // Keyed by ClaimModel::identity.
  std::map<std::string, ClaimModelDraft*> by_spelling;
  std::vector<std::shared_ptr<ClaimModel>> claim_models;
  Diagnostics errors;
  for (const Claim* claim : all_claims(file)) {
    claim_models.emplace_back();
    if (claim->model.empty()) continue;
    attribute_errors_to(*claim, errors, [&] {
      ClaimModelDraft*& draft =
          by_spelling[fmt::format("{}\n{}", files_key(*claim), fmt::join(claim->constants, ","))];
      if (draft == nullptr) {
        const ClaimModelDraft made = draft_for(*claim, model_files);
        draft = &drafts.try_emplace(made.claim_model->identity, made).first->second;
      }
      for (const Span& formula_span : clauses_of(*claim)) {
        if (draft->texts.insert(formula_span.text()).second)
          draft->input.extra_properties.push_back(formula_span);
      }
      claim_models.back() = draft->claim_model;
    });
  }
  errors.throw_if_any();
  for (const auto& entry : drafts)
    attribute_errors_to(*entry.second.first_claim, errors, [&] { lower(entry.second); });
  errors.throw_if_any();
  return claim_models;
}

}  // namespace assay::argument
