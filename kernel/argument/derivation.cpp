// Plans the rules that derive a claim from named premises: comp, trace and formalize.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "kernel/argument/step_builder.h"
#include "kernel/base/text.h"
#include "kernel/verify/side_conditions.h"

namespace assay::argument {
namespace {

using logic::Clause;

bool are_among(const std::vector<Span>& wanted, const std::vector<Span>& known) {
  return std::ranges::all_of(wanted, [&](const Span& one) {
    return std::ranges::any_of(known, [&](const Span& other) {
      return say_the_same(lower_case(one.text()), lower_case(other.text()));
    });
  });
}

/// Informal statements can only be compared as text. If the texts differ, the step needs a justification.
void plan_comp_in_words(StepBuilder& builder) {
  const Claim& claim = builder.claim;
  std::vector<Span> known = claim.assumptions;
  known.insert(known.end(), claim.restrictions.begin(), claim.restrictions.end());
  bool fits = !claim.assertions.empty();
  for (const Step* step : builder.premises()) {
    const Claim& premise = step->claim;
    fits = fits && are_among(premise.assumptions, known) && are_among(premise.restrictions, known) &&
           !step->stage && !builder.step.stage;
    known.insert(known.end(), premise.assertions.begin(), premise.assertions.end());
    known.insert(known.end(), premise.covers.begin(), premise.covers.end());
  }
  if (!fits || !are_among(claim.assertions, known) || !are_among(claim.covers, known))
    builder.require_justification();
}

/// Returns the statement in `among` with the same text as each wanted one. If there is none, it marks the
/// rule as inapplicable.
std::vector<Clause> counterparts(StepBuilder& builder, const std::vector<Statement>& wanted,
                                 const std::vector<Statement>& among, const std::string& complaint) {
  std::vector<Clause> found;
  for (const Statement& statement : wanted) {
    if (const auto place = find_alike(among, statement.clause.text)) {
      found.push_back(among[*place].clause);
    } else {
      builder.object(complaint + ": " + statement.clause.text);
    }
  }
  return found;
}

verify::View view_of(const Step& step, const std::vector<Span>& observed, const std::vector<Clause>& assumed,
                     std::vector<Clause> asserted) {
  ir::ExprPool& pool = step.stage->pool();
  asserted.insert(asserted.end(), assumed.begin(), assumed.end());
  verify::View view{step.stage->model, initial_part(pool, *step.hypothesis), {}, all_of(pool, asserted)};
  for (const Span& name : observed)
    std::ranges::copy(step.stage->find_variables(name), std::back_inserter(view.variables));
  return view;
}

void check_views(StepBuilder& builder, const verify::View& concrete, const verify::View& abstract) {
  const ir::Model& model = *concrete.model;
  const auto are_alike = [&](ir::VarId a, ir::VarId b) {
    return model[a].name == (*abstract.model)[b].name && model[a].type == (*abstract.model)[b].type;
  };
  if (!std::ranges::equal(concrete.variables, abstract.variables, are_alike))
    builder.object("what is observed has other types or sizes in the two models");
  if (!verify::have_one_shape(concrete.formula.formula, abstract.formula.formula))
    builder.object("the formulas have other bounds in the two models");
  for (const ir::VarId id :
       model.expressions.variables_read(verify::conditions_in(concrete.formula.formula))) {
    // Each model numbers its modes differently. So only the claim's conditions on modes are compared.
    const bool is_mode = ("." + model[id].name).ends_with(".mode");
    if (model[id].is_declared() && !is_mode && std::ranges::count(concrete.variables, id) == 0)
      builder.object(fmt::format("the claim speaks of '{}', which is not observed", model[id].name));
  }
}

bool has_name(std::string_view text, std::string_view name) {
  const auto is_in_word = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = text.find(name); at != std::string_view::npos && !name.empty();
       at = text.find(name, at + 1)) {
    if (!is_in_word(at - 1) && !is_in_word(at + name.size())) return true;
  }
  return false;
}

}  // namespace

void plan_comp(StepBuilder& builder) {
  const Step& step = builder.step;
  const std::vector<const Step*> premises = builder.premises();
  if (!step.stage || std::ranges::any_of(premises, [](const Step* premise) { return !premise->stage; })) {
    plan_comp_in_words(builder);
    return;
  }
  if (!builder.require_one_model()) return;
  std::vector<Clause> known = clauses_of(step.assumptions);
  for (const Step* premise : premises) {
    const std::string& name = premise->claim.name;
    builder.require_entailed(known, clauses_of(premise->assumptions), name + " assumes only what is known",
                             name + " assumes what neither the claim nor an earlier premise gives");
    std::ranges::copy(builder.promises_of(*premise), std::back_inserter(known));
  }
  builder.require_entailed(known, builder.promises_of(step), "premises assert all",
                           "the premises together do not assert");
}

void plan_trace(StepBuilder& builder) {
  const Step& step = builder.step;
  const Step& premise = *builder.premises().front();
  const std::string& name = premise.claim.name;
  if (!step.chances.empty() || !step.covers.empty())
    builder.object("a threshold or a cover does not carry through an abstraction");
  const std::vector<Clause> assumed =
      counterparts(builder, premise.assumptions, step.assumptions, name + " assumes more");
  const std::vector<Clause> asserted =
      counterparts(builder, step.assertions, premise.assertions, name + " does not assert");
  if (rules_out_faults(step) && !rules_out_faults(premise))
    builder.object(name + " does not rule out faults");
  if (!step.claim.observed) {
    builder.require_justification();
    return;
  }
  const verify::View concrete = view_of(step, *step.claim.observed, assumed, clauses_of(step.assertions));
  const verify::View abstract =
      view_of(premise, *step.claim.observed, clauses_of(premise.assumptions), asserted);
  check_views(builder, concrete, abstract);
  if (!step.objection.empty()) return;
  const auto make = [concrete, abstract] { return make_inclusion(concrete, abstract); };
  try {
    make();
  } catch (const InputError& error) {
    builder.object("the traces cannot be compared: " + error.diagnostics().front().message);
    return;
  }
  verify::Conjecture essence = builder.conjecture(concrete.hypothesis, concrete.formula);
  essence.pinned = concrete.variables;
  builder.require(
      "traces are included", "the abstract model lacks a trace",
      builder.add(fmt::format("inclusion {} {}", premise.stage->identity, abstract.hypothesis.text), essence,
                  make, verify::refines_flows(*abstract.model)));
}

void plan_formalization(StepBuilder& builder) {
  builder.require_justification();
  const std::shared_ptr<Stage>& stage = builder.premises().front()->stage;
  for (const auto& [text, elements] : builder.claim.requirements) {
    if (elements.empty())
      builder.object(fmt::format("no element of the model meets the requirement '{}'", text));
    for (const std::string& element : elements) {
      const auto is_named = [&](const ir::Variable& variable) { return variable.name == element; };
      if (stage && !has_name(stage->text, element) && std::ranges::none_of(stage->model->variables, is_named))
        builder.object(
            fmt::format("the requirement '{}' is unmet, since {} has no '{}'", text, stage->name, element));
    }
    if (builder.step.objection.empty())
      builder.step.supports.push_back(
          {"requirement", builder.claim.name, fmt::format("{}: met by {}", text, fmt::join(elements, ", "))});
  }
}

}  // namespace assay::argument
