// Plans the rules that discharge a claim case by case: split, check and smc. The last two are splits with one
// case.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "kernel/argument/step_builder.h"
#include "kernel/verify/starts.h"

namespace assay::argument {
namespace {

using logic::Clause;

/// Each stratum gets its own part of the error probability. With more strata, one sample of the whole claim
/// gives tighter bounds for fewer runs.
constexpr std::size_t most_strata = 256;

bool is_sampled(const Claim& claim) { return claim.rule == Rule::Smc || claim.each == Rule::Smc; }

std::size_t add_checks(StepBuilder& builder, const Clause& hypothesis, const std::vector<ir::VarId>& pinned) {
  Step& step = builder.step;
  const auto about = [&](Clause property) {
    verify::Conjecture conjecture = builder.conjecture(hypothesis, std::move(property));
    conjecture.pinned = pinned;
    return conjecture;
  };
  Checks checks;
  if (!step.assertions.empty())
    checks.assertions = builder.add_search(about(builder.all_of(clauses_of(step.assertions))));
  for (const Statement& cover : step.covers) {
    verify::Conjecture some_run = about(cover.clause);
    some_run.is_existential = true;
    some_run.is_wary = false;
    checks.covers.push_back(builder.add_search(some_run));
  }
  for (const Statement& chance : step.chances) {
    if (is_sampled(step.claim)) {
      checks.chances.push_back({.sample = builder.add_sample(about(chance.clause))});
      continue;
    }
    if (is_cut(hypothesis.formula && chance.clause.formula, step.claim))
      reject(chance.clause.span, "this would end at the horizon, which only a simulation has");
    checks.chances.push_back({.always = builder.add_search(about(chance.clause)),
                              .never = builder.add_search(about(chance.clause.negation()))});
  }
  step.checks.push_back(std::move(checks));
  return step.checks.size() - 1;
}

/// Returns the probability of each case in the initial distribution, if it can be computed exactly. `case_of`
/// returns the case of an initial state, or nothing if the state is not in exactly one case.
std::optional<std::vector<double>> weigh(
    const StepBuilder& builder, const std::vector<Clause>& cases, std::size_t count,
    const std::function<std::optional<std::size_t>(ir::StateView)>& case_of) {
  const Clause& hypothesis = *builder.step.hypothesis;
  std::vector<Clause> all = cases;
  all.push_back(hypothesis);
  const Clause together = builder.all_of(all);
  if (builder.step.chances.empty() || together.formula->is_temporal) return std::nullopt;
  const ir::ExprId admits = condition_of(builder.pool(), hypothesis.formula);
  std::vector<double> weights(count);
  bool is_partition = true;
  try {
    const bool is_finite = verify::for_each_start(
        *builder.step.stage->model, together.history(), [&](ir::StateView state, double probability) {
          const std::optional<std::size_t> found = case_of(state);
          const bool is_admitted = evaluate(builder.pool(), admits, state) != 0;
          if (found && is_admitted) weights[*found] += probability;
          is_partition =
              is_partition && (found.has_value() == is_admitted || (found && builder.claim.premises.empty()));
        });
    return is_finite && is_partition ? std::optional(weights) : std::nullopt;
  } catch (const ir::EvaluationError&) {
    return std::nullopt;
  }
}

std::optional<std::vector<double>> weigh(const StepBuilder& builder, const std::vector<Clause>& cases) {
  std::vector<ir::ExprId> conditions;
  for (const Clause& one : cases) {
    if (one.formula->is_temporal) return std::nullopt;
    conditions.push_back(condition_of(builder.pool(), one.formula));
  }
  bool do_overlap = false;
  const auto weights = weigh(builder, cases, cases.size(), [&](ir::StateView state) {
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

/// If the cases are about state 0, so is this side condition, and Z3 decides it without unrolling.
void require_of_cases(StepBuilder& builder, const Clause& property, std::string name, std::string failure) {
  const Clause& hypothesis = *builder.step.hypothesis;
  const Clause given = property.formula->is_temporal ? hypothesis : initial_part(builder.pool(), hypothesis);
  builder.require(std::move(name), std::move(failure), builder.add_search(builder.lemma(given, property)));
}

void require_coverage(StepBuilder& builder, const std::vector<Clause>& cases) {
  const Clause some = any_of(builder.pool(), cases);
  require_of_cases(builder, some, "cases cover the assumptions", "the cases leave a gap");
  if (builder.step.chances.empty()) return;
  std::vector<Clause> exclusions;
  for (std::size_t i = 1; i < cases.size(); ++i)
    exclusions.push_back(
        builder.all_of({any_of(builder.pool(), std::span(cases).first(i)), cases[i]}).negation());
  Clause at_most_one = builder.all_of(exclusions);
  at_most_one.text = "no two of " + some.text;
  require_of_cases(builder, at_most_one, "cases are disjoint",
                   "the cases overlap, so their probabilities do not add up");
}

void split_by_cases(StepBuilder& builder) {
  Step& step = builder.step;
  std::vector<Clause> cases;
  for (const Span& written : step.claim.cases) {
    cases.push_back(builder.formula(written, "a case"));
    step.cases.push_back({std::string(front::as_name(written)),
                          add_checks(builder, builder.all_of({*step.hypothesis, cases.back()}), {})});
  }
  require_coverage(builder, cases);
  step.weights = weigh(builder, cases);
}

/// Each value in a variable's range is a case, so the cases are exhaustive by construction.
void split_over_values(StepBuilder& builder) {
  Step& step = builder.step;
  const ir::Model& model = *step.stage->model;
  std::vector<ir::VarId> pinned;
  double count = 1;
  for (const Span& name : step.claim.over) {
    for (const ir::VarId id : step.stage->find_variables(name)) {
      if (std::ranges::count(pinned, id) > 0) continue;
      if (model[id].type == ir::Type::Real)
        reject(name, fmt::format("'{}' is a real, so it has too many values", model[id].name),
               "give cases instead");
      count *= model[id].range.high - model[id].range.low + 1;
      if (count > max_leaves)
        reject(name,
               fmt::format("with '{}', the split is past the limit of {} leaves", model[id].name, max_leaves),
               "give cases instead");
      pinned.push_back(id);
    }
  }
  const std::size_t checks = add_checks(builder, *step.hypothesis, pinned);
  const auto values_of = [&](ir::VarId id) {
    return static_cast<std::size_t>(model[id].range.high - model[id].range.low) + 1;
  };
  for (std::size_t number = 0; number < static_cast<std::size_t>(count); ++number) {
    std::vector<ir::Value> pins(pinned.size());
    std::vector<std::string> words(pinned.size());
    for (std::size_t i = pinned.size(), rest = number; i-- > 0; rest /= values_of(pinned[i])) {
      const ir::Variable& variable = model[pinned[i]];
      pins[i] = variable.range.low + static_cast<double>(rest % values_of(pinned[i]));
      words[i] = variable.name + "=" + variable.spell(pins[i]);
    }
    step.cases.push_back({fmt::format("{}", fmt::join(words, ", ")), checks, std::move(pins)});
  }
  step.weights = weigh(builder, {}, step.cases.size(), [&](ir::StateView state) {
    std::size_t number = 0;
    for (const ir::VarId id : pinned)
      number = number * values_of(id) + static_cast<std::size_t>(state[index(id)] - model[id].range.low);
    return std::optional(number);
  });
}

}  // namespace

void plan_cases(StepBuilder& builder) {
  Step& step = builder.step;
  if (is_sampled(step.claim) && !step.assertions.empty()) {
    reject(step.assertions.front().clause.span, "a simulation cannot show that this holds on every run",
           "give a threshold, as in P>=0.99 [ ... ], or check it");
  }
  if (step.claim.rule != Rule::Split) {
    step.cases.push_back({"", add_checks(builder, *step.hypothesis, {})});
    step.weights = {1.0};
    return;
  }
  if (step.claim.over.empty()) {
    split_by_cases(builder);
  } else {
    split_over_values(builder);
  }
  const auto is_weighty = [](double weight) { return weight > 0; };
  if (is_sampled(step.claim) &&
      (!step.weights || std::cmp_greater(std::ranges::count_if(*step.weights, is_weighty), most_strata)))
    step.unsplit = {"", add_checks(builder, *step.hypothesis, {})};
}

void plan_named_split(StepBuilder& builder) {
  if (!builder.require_one_model()) return;
  Step& step = builder.step;
  std::vector<Clause> cases;
  for (const Step* premise : builder.premises()) {
    const std::string& name = premise->claim.name;
    cases.push_back(*premise->hypothesis);
    builder.require_entailed(builder.promises_of(*premise), builder.promises_of(step), name + " asserts all",
                             name + " does not assert");
    for (const Statement& chance : step.chances) {
      if (!find_alike(premise->chances, chance.clause.text))
        builder.object(name + " does not assert: " + chance.clause.text);
      if (differ_by_horizon(step, *premise, chance)) builder.object(name + " has another horizon");
    }
  }
  require_coverage(builder, cases);
  step.weights = weigh(builder, cases);
  if (!step.chances.empty() && !step.weights)
    builder.object(
        "a probability needs premises whose assumptions divide a finite set of initial states, and just "
        "those that it assumes");
}

}  // namespace assay::argument
