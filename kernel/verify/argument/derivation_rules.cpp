// Plans the proof rules that derive a claim from named premises:
//
// - `comp` is assume-guarantee composition. Each premise may assume what the earlier ones assert.
// - `trace` is abstraction. The premise is about a more abstract model, which must have all the traces of the
//   claim's model.
// - `formalize` links an informal claim, which has no model, to a formal one. It relies on a *justification*,
//   which is a text by the author that assay cannot check.
//
// proof_step_builder.h declares the entry points, and docs/reference/arguments.md describes the rules.
//
// An *argument* is a structured proof. Each of its *claims* says that the runs of a model that meet some
// *assumptions* have some properties, its *assertions*. A *proof rule* derives a claim from other claims, its
// *premises*. A *step* is a claim to which its rule has been applied. A *view* is a model with the variables
// and conditions that are observed of it. A *fault* is a run-time error of the model, which ends the run.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernel/support/characters.h"
#include "kernel/support/text.h"
#include "kernel/verify/argument/proof_step_builder.h"
#include "kernel/verify/side_conditions.h"

namespace assay::argument {
namespace {

using logic::AnnotatedFormula;

bool is_subset_by_text(const std::vector<Span>& wanted, const std::vector<Span>& known) {
  return std::ranges::all_of(wanted, [&](const Span& one) {
    return std::ranges::any_of(known, [&](const Span& other) {
      return equal_ignoring_spaces(lower_case(one.text()), lower_case(other.text()));
    });
  });
}

/// Informal statements can only be compared as text. If the texts differ, the step needs a justification.
void plan_informal_comp(ProofStepBuilder& builder) {
  const Claim& claim = builder.claim;
  std::vector<Span> known = claim.assumptions;
  known.insert(known.end(), claim.restrictions.begin(), claim.restrictions.end());
  bool fits = !claim.assertions.empty();
  for (const ProofStep* step : builder.premises()) {
    const Claim& premise = step->claim;
    fits = fits && is_subset_by_text(premise.assumptions, known) &&
           is_subset_by_text(premise.restrictions, known) && !step->claim_model && !builder.step.claim_model;
    known.insert(known.end(), premise.assertions.begin(), premise.assertions.end());
    known.insert(known.end(), premise.covers.begin(), premise.covers.end());
  }
  if (!fits || !is_subset_by_text(claim.assertions, known) || !is_subset_by_text(claim.covers, known))
    builder.require_justification();
}

/// Returns the statement in `among` with the same text as each wanted one. If there is none, it marks the
/// rule as inapplicable.
std::vector<AnnotatedFormula> counterparts(ProofStepBuilder& builder,
                                           const std::vector<ClaimStatement>& wanted,
                                           const std::vector<ClaimStatement>& among,
                                           const std::string& message) {
  std::vector<AnnotatedFormula> found;
  for (const ClaimStatement& statement : wanted) {
    if (const auto position = find_by_text(among, statement.annotated.text)) {
      found.push_back(among[*position].annotated);
    } else {
      builder.mark_inapplicable(message + ": " + statement.annotated.text);
    }
  }
  return found;
}

/// Returns what the check of trace inclusion observes of the step's model.
verify::TraceView view_of(const ProofStep& step, const std::vector<Span>& observed,
                          const std::vector<AnnotatedFormula>& assumed,
                          std::vector<AnnotatedFormula> asserted) {
  ir::ExprPool& pool = step.claim_model->pool();
  asserted.insert(asserted.end(), assumed.begin(), assumed.end());
  verify::TraceView view{
      step.claim_model->model, initial_part(pool, *step.hypothesis), {}, all_of(pool, asserted)};
  for (const Span& name : observed)
    std::ranges::copy(step.claim_model->find_variables(name), std::back_inserter(view.variables));
  return view;
}

/// Marks the rule as inapplicable unless the two views can be compared, and observe all that the claim reads.
void check_views(ProofStepBuilder& builder, const verify::TraceView& concrete,
                 const verify::TraceView& abstract) {
  const ir::Model& model = *concrete.model;
  const auto are_alike = [&](ir::VarId a, ir::VarId b) {
    return model[a].name == (*abstract.model)[b].name && model[a].type == (*abstract.model)[b].type;
  };
  if (!std::ranges::equal(concrete.variables, abstract.variables, are_alike))
    builder.mark_inapplicable("what is observed has other types or sizes in the two models");
  if (!verify::have_same_shape(concrete.formula.formula, abstract.formula.formula))
    builder.mark_inapplicable("the formulas have other bounds in the two models");
  for (const ir::VarId id :
       model.expressions.variables_read(verify::conditions_in(concrete.formula.formula))) {
    // Each model numbers its modes (the states of its state machines) differently. So only the claim's
    // conditions on modes are compared.
    const bool is_mode = ("." + model[id].name).ends_with(".mode");
    if (model[id].is_declared() && !is_mode && std::ranges::count(concrete.variables, id) == 0)
      builder.mark_inapplicable(
          fmt::format("the claim speaks of '{}', which is not observed", model[id].name));
  }
}

}  // namespace

void plan_comp(ProofStepBuilder& builder) {
  const ProofStep& step = builder.step;
  const std::vector<const ProofStep*> premises = builder.premises();
  if (!step.claim_model ||
      std::ranges::any_of(premises, [](const ProofStep* premise) { return !premise->claim_model; })) {
    plan_informal_comp(builder);
    return;
  }
  if (!builder.require_same_model()) return;
  std::vector<AnnotatedFormula> known = clauses_of(step.assumptions);
  for (const ProofStep* premise : premises) {
    const std::string& name = premise->claim.name;
    builder.require_entailed(known, clauses_of(premise->assumptions), name + " assumes only what is known",
                             name + " assumes what neither the claim nor an earlier premise gives");
    std::ranges::copy(builder.guarantees_of(*premise), std::back_inserter(known));
  }
  builder.require_entailed(known, builder.guarantees_of(step), "premises assert all",
                           "the premises together do not assert");
}

void plan_trace(ProofStepBuilder& builder) {
  const ProofStep& step = builder.step;
  const ProofStep& premise = *builder.premises().front();
  const std::string& name = premise.claim.name;
  if (!step.probability_queries.empty() || !step.covers.empty())
    builder.mark_inapplicable("a threshold or a cover does not carry through an abstraction");
  const std::vector<AnnotatedFormula> assumed =
      counterparts(builder, premise.assumptions, step.assumptions, name + " assumes more");
  const std::vector<AnnotatedFormula> asserted =
      counterparts(builder, step.assertions, premise.assertions, name + " does not assert");
  if (rules_out_faults(step) && !rules_out_faults(premise))
    builder.mark_inapplicable(name + " does not rule out faults");
  if (!step.claim.observed) {
    builder.require_justification();
    return;
  }
  const verify::TraceView concrete =
      view_of(step, *step.claim.observed, assumed, clauses_of(step.assertions));
  const verify::TraceView abstract =
      view_of(premise, *step.claim.observed, clauses_of(premise.assumptions), asserted);
  check_views(builder, concrete, abstract);
  if (!step.inapplicable_reason.empty()) return;
  const auto make = [concrete, abstract] { return make_inclusion(concrete, abstract); };
  try {
    make();
  } catch (const InputError& error) {
    builder.mark_inapplicable("the traces cannot be compared: " + error.diagnostics().front().message);
    return;
  }
  // This query is never searched. It only supplies the text that identifies the task in the cache.
  verify::VerificationQuery identity_query = builder.make_query(concrete.hypothesis, concrete.formula);
  identity_query.fixed_variables = concrete.variables;
  builder.require(
      "traces are included", "the abstract model lacks a trace",
      builder.add(fmt::format("inclusion {} {}", premise.claim_model->identity, abstract.hypothesis.text),
                  identity_query, make, abstract.model->has_adaptive_integration()));
}

void plan_formalization(ProofStepBuilder& builder) {
  builder.require_justification();
  const std::shared_ptr<ClaimModel>& claim_model = builder.premises().front()->claim_model;
  for (const auto& [text, elements] : builder.claim.requirements) {
    if (elements.empty())
      builder.mark_inapplicable(fmt::format("no element of the model meets the requirement '{}'", text));
    for (const std::string& element : elements) {
      const auto is_named = [&](const ir::Variable& variable) { return variable.name == element; };
      if (claim_model && !contains_identifier(claim_model->text, element) &&
          std::ranges::none_of(claim_model->model->variables, is_named))
        builder.mark_inapplicable(fmt::format("the requirement '{}' is unmet, since {} has no '{}'", text,
                                              claim_model->name, element));
    }
    if (builder.step.inapplicable_reason.empty())
      builder.step.trusted.push_back(
          {"requirement", builder.claim.name, fmt::format("{}: met by {}", text, fmt::join(elements, ", "))});
  }
}

}  // namespace assay::argument
