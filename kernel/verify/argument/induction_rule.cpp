// Plans the proof rule `induction`, which shows a claim from an invariant I. It has two forms:
//
// - Over ticks (single steps): I holds initially, each step keeps I, and I implies the assertions.
// - Over rounds: the claim gives a condition that ends a round, and I need hold only there. I holds
//   initially, one round from an initial state keeps the assertions and restores I, and a round ends only in
//   states that could also be initial.
//
// See "Induction" in docs/reference/arguments.md.
//
// A *claim* says that the runs of a model that meet some *assumptions* have some properties, its
// *assertions*. A *side condition* must be shown before a rule may be applied. A *history variable* holds a
// past value that a formula reads.

#include <algorithm>

#include "kernel/verify/argument/proof_step_builder.h"
#include "kernel/verify/side_conditions.h"

namespace assay::argument {
namespace {

using logic::AnnotatedFormula;
using logic::Formula;

AnnotatedFormula make_annotated(const Formula& formula, const std::string& text,
                                const std::vector<AnnotatedFormula>& parts) {
  return AnnotatedFormula::from_parts(formula, text, parts);
}
AnnotatedFormula next(const AnnotatedFormula& annotated) {
  return make_annotated(next(annotated.formula), "X (" + annotated.text + ")", {annotated});
}

AnnotatedFormula always(const ProofStepBuilder& builder, const AnnotatedFormula& annotated) {
  return make_annotated(always(builder.pool(), annotated.formula), "G (" + annotated.text + ")", {annotated});
}

AnnotatedFormula condition(const ProofStepBuilder& builder, const Span& written, std::string_view role) {
  AnnotatedFormula annotated = builder.formula(written, role);
  if (annotated.formula->is_temporal)
    reject(written, std::string(role) + " is a condition on one state, with no temporal operator");
  return annotated;
}

/// Adds the base case: `start` holds in each initial state that the claim's assumptions allow.
void require_base(ProofStepBuilder& builder, const AnnotatedFormula& start) {
  builder.require(
      "base", "the invariant is false in an initial state",
      builder.add_search(builder.make_lemma(initial_part(builder.pool(), *builder.step.hypothesis), start)));
}

/// Adds the side condition that `given` implies `wanted` on runs from any state, whether it is reachable or
/// not.
void require_from_any_state(ProofStepBuilder& builder, const AnnotatedFormula& given,
                            const AnnotatedFormula& wanted, std::string name, std::string failure) {
  verify::VerificationQuery lemma = builder.make_lemma(given, wanted);
  lemma.origin = logic::SearchOrigin::AnyState;
  builder.require(std::move(name), std::move(failure), builder.add_search(lemma));
}

/// `assumed` is the condition that the claim assumes in every state.
void plan_ticks(ProofStepBuilder& builder, const AnnotatedFormula& invariant,
                const AnnotatedFormula& assumed) {
  const AnnotatedFormula kept = builder.all_of({invariant, builder.no_fault()});
  const AnnotatedFormula known = builder.all_of({kept, assumed});
  require_base(builder, kept);
  require_from_any_state(builder, builder.all_of({known, next(assumed)}), next(kept), "step",
                         "a step from the invariant breaks it, or faults");

  const std::string failure = "the invariant does not give";
  for (const AnnotatedFormula& assertion : clauses_of(builder.step.assertions)) {
    // Each formula has its own history variables, so Z3 could not prove that these two are equal.
    if (equal_ignoring_spaces(assertion.text, "G " + invariant.text) ||
        equal_ignoring_spaces(assertion.text, "G (" + invariant.text + ")"))
      continue;
    const std::optional<Formula> body = body_of_always(builder.pool(), assertion.formula);
    const std::string name = "invariant gives " + assertion.text;
    if (!body || lookahead_of(*body) == ir::infinity) {
      builder.require_entailed({*builder.step.hypothesis, always(builder, kept)}, {assertion}, name, failure);
      continue;
    }
    const AnnotatedFormula known_during_lookahead =
        make_annotated(always(builder.pool(), known.formula, {0, lookahead_of(*body)}),
                       "meanwhile (" + known.text + ")", {known});
    require_from_any_state(builder, known_during_lookahead,
                           make_annotated(*body, "body of (" + assertion.text + ")", {assertion}), name,
                           failure + ": " + assertion.text);
  }
}

/// Returns the property of one round: the asserted conditions hold from its start up to and including the
/// state that ends it, and the invariant holds in that state.
AnnotatedFormula one_round(const ProofStepBuilder& builder, const AnnotatedFormula& invariant,
                           const AnnotatedFormula& end) {
  ir::ExprPool& pool = builder.pool();
  std::vector<AnnotatedFormula> safe{builder.no_fault()};
  bool must_end = false;
  for (const AnnotatedFormula& assertion : clauses_of(builder.step.assertions)) {
    const std::optional<Formula> body = body_of_always(pool, assertion.formula);
    const std::optional<Formula> never =
        body ? body_of_always(pool, !*body) : std::nullopt;  // If the body is `F x`, this is `!x`.
    if (body && !(*body)->is_temporal) {
      safe.push_back(make_annotated(*body, "body of (" + assertion.text + ")", {assertion}));
    } else if (never && !(*never)->is_temporal &&
               condition_of(pool, !*never) == condition_of(pool, end.formula)) {
      must_end = true;
    } else {
      reject(assertion.span,
             "an induction by rounds shows `G condition`, and `G F` of its round, and this is neither");
    }
  }
  const AnnotatedFormula ok = builder.all_of(safe);
  const Formula during = ok.formula && !end.formula;
  const Formula after = ok.formula && end.formula && invariant.formula;
  return make_annotated(ok.formula && next(must_end ? until(during, after) : weak_until(during, after)),
                        "(" + ok.text + (must_end ? ") until the next (" : ") up to any next (") + end.text +
                            "), and there (" + invariant.text + ")",
                        {ok, end, invariant});
}

void plan_rounds(ProofStepBuilder& builder, const AnnotatedFormula& invariant,
                 const AnnotatedFormula& assumed) {
  ProofStep& step = builder.step;
  const AnnotatedFormula end = condition(builder, *step.claim.round, "the end of a round");
  const AnnotatedFormula round = one_round(builder, invariant, end);
  std::vector<AnnotatedFormula> given{invariant};
  if (!assumed.is_trivial(builder.pool())) given.insert(given.end(), {assumed, always(builder, assumed)});
  verify::VerificationQuery query = builder.make_query(builder.all_of(given), round);
  query.fault = step.claim_model->fault;

  require_base(builder, invariant);
  const ir::ExprId has_ended = condition_of(builder.pool(), end.formula);
  builder.require(
      "a round ends where one can start", "a round may end in a state that is no initial one",
      builder.add("restart", query, [query, has_ended] { return make_restart_check(query, has_ended); }));
  if (step.claim.premises.empty()) {
    step.case_tasks.front().assertions = builder.add_search(query);
    step.cases.front().name = "one round";
  } else if (builder.require_same_model()) {
    const ProofStep& premise = *builder.premises().front();
    const std::string& name = premise.claim.name;
    builder.require_entailed(given, clauses_of(premise.assumptions), name + " assumes only the invariant",
                             name + " assumes more than the invariant");
    std::ranges::copy(builder.guarantees_of(premise), std::back_inserter(given));
    builder.require_entailed(given, {round}, name + " gives one round", name + " does not show");
  }
}

}  // namespace

void plan_induction(ProofStepBuilder& builder) {
  ProofStep& step = builder.step;
  if (!step.probability_queries.empty())
    builder.mark_inapplicable("an induction does not show a probability");
  step.case_tasks.emplace_back();
  step.cases.push_back({"", 0});
  for (const ClaimStatement& cover : step.covers) {
    verify::VerificationQuery some_run = builder.make_query(*step.hypothesis, cover.annotated);
    some_run.is_existential = true;
    some_run.checks_faults_and_vacuity = false;
    step.case_tasks.front().covers.push_back(builder.add_search(some_run));
  }
  const AnnotatedFormula invariant = condition(builder, *step.claim.invariant, "an invariant");
  AnnotatedFormula assumed = invariant_part(builder.pool(), *step.hypothesis);
  if (assumed.is_trivial(builder.pool())) assumed = builder.all_of({});
  (step.claim.round ? plan_rounds : plan_ticks)(builder, invariant, assumed);
}

}  // namespace assay::argument
