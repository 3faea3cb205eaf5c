// Plans the proof rules that show a claim case by case: `split`, `check` and `smc`. For example, a split with
// the cases `x < 40` and `x >= 40` gets one set of tasks for each case, and the side condition that the cases
// cover the claim's assumptions. `check` and `smc` are planned as splits with one case. proof_step_builder.h
// declares the entry points, and docs/reference/arguments.md describes the rules.
//
// An *argument* is a structured proof. Each of its *claims* says that the runs of a model that meet some
// *assumptions* have some properties, its *assertions*. A *proof rule* derives a claim from other claims, its
// *premises*. A *cover* is a formula that some run must satisfy. The *hypothesis* is the conjunction of the
// assumptions. A *side condition* must be shown before a rule may be applied. The rule `check` verifies a
// claim directly, and `smc` samples it.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "kernel/verify/argument/proof_step_builder.h"
#include "kernel/verify/initial_states.h"

namespace assay::argument {
namespace {

using logic::AnnotatedFormula;

/// A stratum is a case that is sampled on its own. Each gets a share of the error probability. With more
/// strata, one sample of the whole claim gives tighter bounds for fewer runs.
constexpr std::size_t max_strata = 256;

bool is_sampled(const Claim& claim) { return claim.rule == ProofRule::Smc || claim.each == ProofRule::Smc; }

/// Adds the tasks that decide the claim's assertions, covers and probabilities under that hypothesis. Returns
/// their index in `ProofStep::case_tasks`.
std::size_t add_case_tasks(ProofStepBuilder& builder, const AnnotatedFormula& hypothesis,
                           const std::vector<ir::VarId>& fixed_variables) {
  ProofStep& step = builder.step;
  const auto about = [&](AnnotatedFormula property) {
    verify::VerificationQuery query = builder.make_query(hypothesis, std::move(property));
    query.fixed_variables = fixed_variables;
    return query;
  };
  CaseTasks checks;
  if (!step.assertions.empty())
    checks.assertions = builder.add_search(about(builder.all_of(clauses_of(step.assertions))));
  for (const ClaimStatement& cover : step.covers) {
    verify::VerificationQuery some_run = about(cover.annotated);
    some_run.is_existential = true;
    some_run.checks_faults_and_vacuity = false;
    checks.covers.push_back(builder.add_search(some_run));
  }
  for (const ClaimStatement& probability_query : step.probability_queries) {
    if (is_sampled(step.claim)) {
      checks.probabilities.push_back({.sample = builder.add_sample(about(probability_query.annotated))});
      continue;
    }
    if (is_cut_by_horizon(hypothesis.formula && probability_query.annotated.formula, step.claim))
      reject(probability_query.annotated.span, "this would end at the horizon, which only a simulation has");
    checks.probabilities.push_back(
        {.always = builder.add_search(about(probability_query.annotated)),
         .never = builder.add_search(about(probability_query.annotated.negation()))});
  }
  step.case_tasks.push_back(std::move(checks));
  return step.case_tasks.size() - 1;
}

/// Returns the probability of each case in the initial distribution, if it can be computed exactly. `case_of`
/// returns the case of an initial state, or nothing if the state is not in exactly one case.
std::optional<std::vector<double>> case_weights(
    const ProofStepBuilder& builder, const std::vector<AnnotatedFormula>& cases, std::size_t count,
    const std::function<std::optional<std::size_t>(ir::StateView)>& case_of) {
  const AnnotatedFormula& hypothesis = *builder.step.hypothesis;
  std::vector<AnnotatedFormula> all = cases;
  all.push_back(hypothesis);
  const AnnotatedFormula together = builder.all_of(all);
  if (builder.step.probability_queries.empty() || together.formula->is_temporal) return std::nullopt;
  const ir::ExprId constraint = condition_of(builder.pool(), hypothesis.formula);
  std::vector<double> weights(count);
  bool is_partition = true;
  try {
    const bool is_finite = verify::for_each_initial_state(
        *builder.step.claim_model->model, together.history(), [&](ir::StateView state, double probability) {
          const std::optional<std::size_t> found = case_of(state);
          const bool is_admitted = evaluate(builder.pool(), constraint, state) != 0;
          if (found && is_admitted) weights[*found] += probability;
          is_partition =
              is_partition && (found.has_value() == is_admitted || (found && builder.claim.premises.empty()));
        });
    return is_finite && is_partition ? std::optional(weights) : std::nullopt;
  } catch (const ir::EvaluationError&) {
    return std::nullopt;
  }
}

std::optional<std::vector<double>> case_weights(const ProofStepBuilder& builder,
                                                const std::vector<AnnotatedFormula>& cases) {
  std::vector<ir::ExprId> conditions;
  for (const AnnotatedFormula& one : cases) {
    if (one.formula->is_temporal) return std::nullopt;
    conditions.push_back(condition_of(builder.pool(), one.formula));
  }
  bool do_overlap = false;
  const auto weights = case_weights(builder, cases, cases.size(), [&](ir::StateView state) {
    std::optional<std::size_t> found;
    for (std::size_t i = 0; i < conditions.size(); ++i) {
      if (evaluate(builder.pool(), conditions[i], state) == 0) continue;
      do_overlap = do_overlap || (found && !builder.claim.premises.empty());
      found = i;
    }
    return found;
  });
  return do_overlap ? std::nullopt : weights;
}

/// Adds the side condition that the property, which is a formula over the cases, holds under the claim's
/// assumptions. If the cases are only about state 0, Z3 decides it without unrolling the model.
void require_of_cases(ProofStepBuilder& builder, const AnnotatedFormula& property, std::string name,
                      std::string failure) {
  const AnnotatedFormula& hypothesis = *builder.step.hypothesis;
  const AnnotatedFormula given =
      property.formula->is_temporal ? hypothesis : initial_part(builder.pool(), hypothesis);
  builder.require(std::move(name), std::move(failure),
                  builder.add_search(builder.make_lemma(given, property)));
}

/// Requires that each run is in some case. If the claim has a probability, no run may be in two cases.
void require_coverage(ProofStepBuilder& builder, const std::vector<AnnotatedFormula>& cases) {
  const AnnotatedFormula some = any_of(builder.pool(), cases);
  require_of_cases(builder, some, "cases cover the assumptions", "the cases leave a gap");
  if (builder.step.probability_queries.empty()) return;
  std::vector<AnnotatedFormula> exclusions;
  for (std::size_t i = 1; i < cases.size(); ++i)
    exclusions.push_back(
        builder.all_of({any_of(builder.pool(), std::span(cases).first(i)), cases[i]}).negation());
  AnnotatedFormula at_most_one = builder.all_of(exclusions);
  at_most_one.text = "no two of " + some.text;
  require_of_cases(builder, at_most_one, "cases are disjoint",
                   "the cases overlap, so their probabilities do not add up");
}

void split_by_cases(ProofStepBuilder& builder) {
  ProofStep& step = builder.step;
  std::vector<AnnotatedFormula> cases;
  for (const Span& written : step.claim.cases) {
    cases.push_back(builder.formula(written, "a case"));
    step.cases.push_back({std::string(frontends::as_property_name(written)),
                          add_case_tasks(builder, builder.all_of({*step.hypothesis, cases.back()}), {})});
  }
  require_coverage(builder, cases);
  step.weights = case_weights(builder, cases);
}

/// Each value in a variable's range is a case, so the cases are exhaustive by construction.
void split_over_values(ProofStepBuilder& builder) {
  ProofStep& step = builder.step;
  const ir::Model& model = *step.claim_model->model;
  std::vector<ir::VarId> fixed_variables;
  double count = 1;
  for (const Span& name : step.claim.over) {
    for (const ir::VarId id : step.claim_model->find_variables(name)) {
      if (std::ranges::count(fixed_variables, id) > 0) continue;
      if (model[id].type == ir::Type::Real)
        reject(name, fmt::format("'{}' is a real, so it has too many values", model[id].name),
               "give cases instead");
      count *= model[id].range.high - model[id].range.low + 1;
      if (count > max_leaves)
        reject(name,
               fmt::format("with '{}', the split is past the limit of {} leaves", model[id].name, max_leaves),
               "give cases instead");
      fixed_variables.push_back(id);
    }
  }
  const std::size_t checks = add_case_tasks(builder, *step.hypothesis, fixed_variables);
  const auto values_of = [&](ir::VarId id) {
    return static_cast<std::size_t>(model[id].range.high - model[id].range.low) + 1;
  };
  // The case's number is a mixed-radix number, with one digit for the value of each variable.
  for (std::size_t number = 0; number < static_cast<std::size_t>(count); ++number) {
    std::vector<ir::Value> fixed_values(fixed_variables.size());
    std::vector<std::string> words(fixed_variables.size());
    for (std::size_t i = fixed_variables.size(), rest = number; i-- > 0;
         rest /= values_of(fixed_variables[i])) {
      const ir::Variable& variable = model[fixed_variables[i]];
      fixed_values[i] = variable.range.low + static_cast<double>(rest % values_of(fixed_variables[i]));
      words[i] = variable.name + "=" + variable.format_value(fixed_values[i]);
    }
    step.cases.push_back({fmt::format("{}", fmt::join(words, ", ")), checks, std::move(fixed_values)});
  }
  step.weights = case_weights(builder, {}, step.cases.size(), [&](ir::StateView state) {
    std::size_t number = 0;
    for (const ir::VarId id : fixed_variables)
      number = number * values_of(id) + static_cast<std::size_t>(state[index(id)] - model[id].range.low);
    return std::optional(number);
  });
}

}  // namespace

void plan_cases(ProofStepBuilder& builder) {
  ProofStep& step = builder.step;
  if (is_sampled(step.claim) && !step.assertions.empty()) {
    reject(step.assertions.front().annotated.span, "a simulation cannot show that this holds on every run",
           "give a threshold, as in P>=0.99 [ ... ], or check it");
  }
  if (step.claim.rule != ProofRule::Split) {
    step.cases.push_back({"", add_case_tasks(builder, *step.hypothesis, {})});
    step.weights = {1.0};
    return;
  }
  if (step.claim.over.empty()) {
    split_by_cases(builder);
  } else {
    split_over_values(builder);
  }
  const auto is_positive = [](double weight) { return weight > 0; };
  if (is_sampled(step.claim) &&
      (!step.weights || std::cmp_greater(std::ranges::count_if(*step.weights, is_positive), max_strata)))
    step.unsplit = {"", add_case_tasks(builder, *step.hypothesis, {})};
}

void plan_named_split(ProofStepBuilder& builder) {
  if (!builder.require_same_model()) return;
  ProofStep& step = builder.step;
  std::vector<AnnotatedFormula> cases;
  for (const ProofStep* premise : builder.premises()) {
    const std::string& name = premise->claim.name;
    cases.push_back(*premise->hypothesis);
    builder.require_entailed(builder.guarantees_of(*premise), builder.guarantees_of(step),
                             name + " asserts all", name + " does not assert");
    for (const ClaimStatement& probability_query : step.probability_queries) {
      if (!find_by_text(premise->probability_queries, probability_query.annotated.text))
        builder.mark_inapplicable(name + " does not assert: " + probability_query.annotated.text);
      if (differ_by_horizon(step, *premise, probability_query))
        builder.mark_inapplicable(name + " has another horizon");
    }
  }
  require_coverage(builder, cases);
  step.weights = case_weights(builder, cases);
  if (!step.probability_queries.empty() && !step.weights)
    builder.mark_inapplicable(
        "a probability needs premises whose assumptions divide a finite set of initial states, and just "
        "those that it assumes");
}

}  // namespace assay::argument
