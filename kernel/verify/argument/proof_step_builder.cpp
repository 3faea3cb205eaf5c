#include "kernel/verify/argument/proof_step_builder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernel/logic/horizon.h"
#include "kernel/support/characters.h"
#include "kernel/verify/sampler.h"
#include "kernel/verify/side_conditions.h"
#include "kernel/verify/verifier.h"

namespace assay::argument {

using logic::AnnotatedFormula;
using verify::VerificationQuery;

std::vector<const ProofStep*> ProofStepBuilder::premises() const {
  std::vector<const ProofStep*> steps;
  steps.reserve(claim.premises.size());
  for (const std::size_t premise : claim.premises) steps.push_back(&earlier_[premise]);
  return steps;
}

AnnotatedFormula ProofStepBuilder::no_fault() const {
  return {!logic::atom(step.claim_model->model->read(step.claim_model->fault)), "no fault", claim.span};
}

std::vector<AnnotatedFormula> ProofStepBuilder::guarantees_of(const ProofStep& claimed) const {
  std::vector<AnnotatedFormula> guarantees = clauses_of(claimed.assertions);
  if (rules_out_faults(claimed))
    guarantees.push_back({always(pool(), no_fault().formula), "G !fault", claim.span});
  return guarantees;
}

AnnotatedFormula ProofStepBuilder::formula(const Span& written, std::string_view role) const {
  const ClaimStatement& statement = (*step.claim_model)[written];
  if (statement.quantifier == logic::Quantifier::ForAll) return statement.annotated;
  reject(written,
         fmt::format("{} may not be {}",
                     statement.quantifier == logic::Quantifier::Exists ? "a formula with E"
                                                                       : "a probability or threshold",
                     role));
}

VerificationQuery ProofStepBuilder::make_query(AnnotatedFormula hypothesis, AnnotatedFormula property) const {
  if (!property.span.source) property.span = claim.span;
  return {.model = step.claim_model->model,
          .hypothesis = std::move(hypothesis),
          .property = std::move(property),
          .engine = claim.engine,
          .arithmetic = settings_.arithmetic};
}

VerificationQuery ProofStepBuilder::make_lemma(AnnotatedFormula hypothesis, AnnotatedFormula property) const {
  VerificationQuery lemma = make_query(std::move(hypothesis), std::move(property));
  lemma.checks_faults_and_vacuity = false;
  lemma.fault = step.claim_model->fault;
  const double lookahead = lookahead_of(lemma.hypothesis.formula && lemma.property.formula);
  if (lookahead != ir::infinity) {
    lemma.engine = verify::EngineKind::Bmc;
    lemma.depth = static_cast<std::uint64_t>(lookahead);
  }
  return lemma;
}

TaskId ProofStepBuilder::add(std::string_view kind, const VerificationQuery& query,
                             std::function<std::unique_ptr<verify::VerificationTask>()> make,
                             bool has_adaptive_integration) {
  has_adaptive_integration = has_adaptive_integration || query.model->has_adaptive_integration();
  std::vector<std::string> fixed_variables;
  fixed_variables.reserve(query.fixed_variables.size());
  for (const ir::VarId id : query.fixed_variables) fixed_variables.push_back((*query.model)[id].name);
  const std::string property_text =
      fmt::format("{}{}", query.is_existential ? "some run: " : "", query.property.text);
  // The first member is the task's identity. Stored results are found by its digest, so changing its format
  // makes them unusable.
  return cache_.add(
      {fmt::format("{}\n{}\n{}\n{}\n{} {} {} {}", kind, step.claim_model->identity, query.hypothesis.text,
                   property_text, name_of(query.engine, query.arithmetic),
                   query.origin == logic::SearchOrigin::AnyState, query.checks_faults_and_vacuity,
                   fmt::join(fixed_variables, ",")),
       claim.name, std::move(make), [has_adaptive_integration] { return has_adaptive_integration; },
       query.is_quick_check});
}

TaskId ProofStepBuilder::add_search(const VerificationQuery& query) {
  return add(query.is_quick_check ? "trial" : "search", query, [query] { return make_verifier(query); });
}

TaskId ProofStepBuilder::add_sample(const VerificationQuery& query) {
  const logic::Formula asked = query.hypothesis.formula && query.property.formula;
  const bool passes_horizon = claim.horizon && relevant_steps(asked, *claim.horizon).last > *claim.horizon;
  return add(
      fmt::format("{} {} {}", query.is_quick_check ? "trial sample" : "sample", settings_.seed,
                  claim.horizon ? std::to_string(*claim.horizon) : "-"),
      query,
      [query, horizon = claim.horizon, seed = settings_.seed] { return make_sampler(query, horizon, seed); },
      passes_horizon);
}

void ProofStepBuilder::require_entailed(const std::vector<AnnotatedFormula>& given,
                                        std::vector<AnnotatedFormula> wanted, std::string name,
                                        const std::string& failure) {
  std::erase_if(wanted, [&](const AnnotatedFormula& annotated) {
    return std::ranges::any_of(given, [&](const AnnotatedFormula& known) {
      return equal_ignoring_spaces(known.text, annotated.text);
    });
  });
  if (wanted.empty()) return;
  const VerificationQuery entailment = make_lemma(all_of(given), all_of(wanted));
  require(std::move(name), failure + ": " + entailment.property.text,
          add("entailment", entailment, [entailment] { return make_entailment(entailment); }));
}

void ProofStepBuilder::require_justification() {
  if (claim.justification.find_first_not_of(" \t\r\n") == std::string::npos) {
    mark_inapplicable("it rests on a justification, and has none");
  } else {
    step.trusted.push_back(
        {claim.rule == ProofRule::Fact ? "fact" : "justification", claim.name, claim.justification});
  }
}

bool ProofStepBuilder::require_same_model() {
  for (const ProofStep* premise : premises()) {
    if (premise->claim_model != step.claim_model)
      mark_inapplicable(
          fmt::format("{} is about another model, or has other constants", premise->claim.name));
  }
  return step.inapplicable_reason.empty();
}

void ProofStepBuilder::mark_inapplicable(std::string reason) {
  if (step.inapplicable_reason.empty()) step.inapplicable_reason = std::move(reason);
}

std::vector<AnnotatedFormula> clauses_of(const std::vector<ClaimStatement>& statements) {
  std::vector<AnnotatedFormula> clauses;
  clauses.reserve(statements.size());
  for (const ClaimStatement& statement : statements) clauses.push_back(statement.annotated);
  return clauses;
}

bool rules_out_faults(const ProofStep& step) {
  return !step.assertions.empty() &&
         (std::ranges::none_of(step.assertions, &ClaimStatement::mentions_fault) ||
          find_by_text(step.assertions, "G !fault"));
}

bool is_cut_by_horizon(const logic::Formula& formula, const Claim& claim) {
  return claim.horizon && relevant_steps(formula, *claim.horizon).is_truncated;
}

bool differ_by_horizon(const ProofStep& step, const ProofStep& premise,
                       const ClaimStatement& probability_query) {
  const logic::Formula asked = probability_query.annotated.formula && step.hypothesis->formula;
  if (step.claim.horizon != premise.claim.horizon &&
      (is_cut_by_horizon(asked, step.claim) || is_cut_by_horizon(asked, premise.claim)))
    return true;
  // A lemma about infinite runs may be false of a run that the horizon truncates.
  return std::ranges::any_of(premise.assumptions, [&](const ClaimStatement& assumed) {
    const std::optional<logic::Formula> body =
        body_of_always(step.claim_model->pool(), assumed.annotated.formula);
    const bool is_invariant = body && !(*body)->is_temporal;
    return is_cut_by_horizon(assumed.annotated.formula, premise.claim) && !is_invariant &&
           !find_by_text(step.assumptions, assumed.annotated.text);
  });
}

bool equal_ignoring_spaces(std::string_view a, std::string_view b) {
  const auto is_in_word = [](char c) { return is_identifier_part(c) || c == '.'; };
  const auto squeezed = [&](std::string_view text) {
    std::string kept;
    bool follows_space = false;
    for (const char c : text) {
      // Keep one space between two words, because `F x` is not `Fx`.
      if (follows_space && is_in_word(c) && !kept.empty() && is_in_word(kept.back())) kept += ' ';
      if (!is_space(c)) kept += c;
      follows_space = is_space(c);
    }
    return kept;
  };
  return squeezed(a) == squeezed(b);
}

std::optional<std::size_t> find_by_text(const std::vector<ClaimStatement>& statements,
                                        std::string_view text) {
  const auto found = std::ranges::find_if(
      statements, [&](const ClaimStatement& one) { return equal_ignoring_spaces(one.annotated.text, text); });
  return found != statements.end() ? std::optional<std::size_t>(found - statements.begin()) : std::nullopt;
}

double lookahead_of(const logic::Formula& formula) {
  double inner = 0;
  for (const logic::Formula& operand : formula->operands) inner = std::max(inner, lookahead_of(operand));
  if (formula->kind == logic::Formula::Kind::Until) return inner + formula->window.latest;
  return formula->kind == logic::Formula::Kind::Next ? inner + 1 : inner;
}

}  // namespace assay::argument
