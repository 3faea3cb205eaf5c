// Plans the induction rule, over ticks or over rounds.

#include <algorithm>

#include "kernel/argument/step_builder.h"
#include "kernel/verify/side_conditions.h"

namespace assay::argument {
namespace {

using logic::Clause;
using logic::Formula;

Clause made(const Formula& formula, const std::string& text, const std::vector<Clause>& parts) {
  return Clause::from(formula, text, parts);
}
Clause next(const Clause& clause) { return made(next(clause.formula), "X (" + clause.text + ")", {clause}); }

Clause always(const StepBuilder& builder, const Clause& clause) {
  return made(always(builder.pool(), clause.formula), "G (" + clause.text + ")", {clause});
}

Clause condition(const StepBuilder& builder, const Span& written, std::string_view role) {
  Clause clause = builder.formula(written, role);
  if (clause.formula->is_temporal)
    reject(written, std::string(role) + " is a condition on one state, with no temporal operator");
  return clause;
}

void require_base(StepBuilder& builder, const Clause& start) {
  builder.require(
      "base", "the invariant is false in an initial state",
      builder.add_search(builder.lemma(initial_part(builder.pool(), *builder.step.hypothesis), start)));
}

void require_from_anywhere(StepBuilder& builder, const Clause& given, const Clause& wanted, std::string name,
                           std::string failure) {
  verify::Conjecture lemma = builder.lemma(given, wanted);
  lemma.origin = logic::Origin::Anywhere;
  builder.require(std::move(name), std::move(failure), builder.add_search(lemma));
}

void plan_ticks(StepBuilder& builder, const Clause& invariant, const Clause& assumed) {
  const Clause kept = builder.all_of({invariant, builder.no_fault()});
  const Clause known = builder.all_of({kept, assumed});
  require_base(builder, kept);
  require_from_anywhere(builder, builder.all_of({known, next(assumed)}), next(kept), "step",
                        "a step from the invariant breaks it, or faults");

  const std::string failure = "the invariant does not give";
  for (const Clause& assertion : clauses_of(builder.step.assertions)) {
    // Each formula has its own history variables, so Z3 could not prove that these two are equal.
    if (say_the_same(assertion.text, "G " + invariant.text) ||
        say_the_same(assertion.text, "G (" + invariant.text + ")"))
      continue;
    const std::optional<Formula> body = body_of_always(builder.pool(), assertion.formula);
    const std::string name = "invariant gives " + assertion.text;
    if (!body || lookahead_of(*body) == ir::infinity) {
      builder.require_entailed({*builder.step.hypothesis, always(builder, kept)}, {assertion}, name, failure);
      continue;
    }
    const Clause meanwhile = made(always(builder.pool(), known.formula, {0, lookahead_of(*body)}),
                                  "meanwhile (" + known.text + ")", {known});
    require_from_anywhere(builder, meanwhile, made(*body, "body of (" + assertion.text + ")", {assertion}),
                          name, failure + ": " + assertion.text);
  }
}

/// Returns the property of one round: the asserted conditions hold from its start up to and including the
/// state that ends it, and the invariant holds in that state.
Clause one_round(const StepBuilder& builder, const Clause& invariant, const Clause& end) {
  ir::ExprPool& pool = builder.pool();
  std::vector<Clause> safe{builder.no_fault()};
  bool must_end = false;
  for (const Clause& assertion : clauses_of(builder.step.assertions)) {
    const std::optional<Formula> body = body_of_always(pool, assertion.formula);
    const std::optional<Formula> never =
        body ? body_of_always(pool, !*body) : std::nullopt;  // If the body is `F x`, this is `!x`.
    if (body && !(*body)->is_temporal) {
      safe.push_back(made(*body, "body of (" + assertion.text + ")", {assertion}));
    } else if (never && !(*never)->is_temporal &&
               condition_of(pool, !*never) == condition_of(pool, end.formula)) {
      must_end = true;
    } else {
      reject(assertion.span,
             "an induction by rounds shows `G condition`, and `G F` of its round, and this is neither");
    }
  }
  const Clause ok = builder.all_of(safe);
  const Formula during = ok.formula && !end.formula;
  const Formula after = ok.formula && end.formula && invariant.formula;
  return made(ok.formula && next(must_end ? until(during, after) : weak_until(during, after)),
              "(" + ok.text + (must_end ? ") until the next (" : ") up to any next (") + end.text +
                  "), and there (" + invariant.text + ")",
              {ok, end, invariant});
}

void plan_rounds(StepBuilder& builder, const Clause& invariant, const Clause& assumed) {
  Step& step = builder.step;
  const Clause end = condition(builder, *step.claim.round, "the end of a round");
  const Clause round = one_round(builder, invariant, end);
  std::vector<Clause> given{invariant};
  if (!assumed.is_trivial(builder.pool())) given.insert(given.end(), {assumed, always(builder, assumed)});
  verify::Conjecture conjecture = builder.conjecture(builder.all_of(given), round);
  conjecture.fault = step.stage->fault;

  require_base(builder, invariant);
  const ir::ExprId has_ended = condition_of(builder.pool(), end.formula);
  builder.require("a round ends where one can start", "a round may end in a state that is no initial one",
                  builder.add("restart", conjecture,
                              [conjecture, has_ended] { return make_restart_check(conjecture, has_ended); }));
  if (step.claim.premises.empty()) {
    step.checks.front().assertions = builder.add_search(conjecture);
    step.cases.front().name = "one round";
  } else if (builder.require_one_model()) {
    const Step& premise = *builder.premises().front();
    const std::string& name = premise.claim.name;
    builder.require_entailed(given, clauses_of(premise.assumptions), name + " assumes only the invariant",
                             name + " assumes more than the invariant");
    std::ranges::copy(builder.promises_of(premise), std::back_inserter(given));
    builder.require_entailed(given, {round}, name + " gives one round", name + " does not show");
  }
}

}  // namespace

void plan_induction(StepBuilder& builder) {
  Step& step = builder.step;
  if (!step.chances.empty()) builder.object("an induction does not show a probability");
  step.checks.emplace_back();
  step.cases.push_back({"", 0});
  for (const Statement& cover : step.covers) {
    verify::Conjecture some_run = builder.conjecture(*step.hypothesis, cover.clause);
    some_run.is_existential = true;
    some_run.is_wary = false;
    step.checks.front().covers.push_back(builder.add_search(some_run));
  }
  const Clause invariant = condition(builder, *step.claim.invariant, "an invariant");
  Clause assumed = invariant_part(builder.pool(), *step.hypothesis);
  if (assumed.is_trivial(builder.pool())) assumed = builder.all_of({});
  (step.claim.round ? plan_rounds : plan_ticks)(builder, invariant, assumed);
}

}  // namespace assay::argument
