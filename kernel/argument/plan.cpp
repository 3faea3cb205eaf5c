#include "kernel/argument/plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/argument/step_builder.h"

namespace assay::argument {
namespace {

using logic::Quantifier;

void sort_statements(StepBuilder& builder) {
  Step& step = builder.step;
  const Stage& stage = *step.stage;
  for (const auto* some : {&step.claim.assumptions, &step.claim.restrictions}) {
    for (const Span& written : *some) {
      builder.formula(written, "assumed");
      step.assumptions.push_back(stage[written]);
    }
  }
  step.hypothesis = builder.all_of(clauses_of(step.assumptions));
  for (const Span& written : step.claim.assertions) {
    const Statement& statement = stage[written];
    if (statement.quantifier == Quantifier::Every) step.assertions.push_back(statement);
    if (statement.quantifier == Quantifier::Some) step.covers.push_back(statement);
    if (statement.quantifier == Quantifier::Chance) step.chances.push_back(statement);
  }
  for (const Span& written : step.claim.covers) {
    if (stage[written].quantifier == Quantifier::Chance)
      reject(written, "a probability or threshold may not be covered");
    step.covers.push_back(stage[written]);
  }
}

void require_a_run(StepBuilder& builder) {
  const Step& step = builder.step;
  const bool is_searched = !step.checks.empty() && step.checks.front().assertions && !step.claim.round;
  if (!step.stage || step.assumptions.empty() || is_searched) return;
  verify::Conjecture some_run = builder.lemma(*step.hypothesis, builder.all_of({}));
  some_run.is_existential = some_run.asks_only_for_run = true;
  builder.step.conditions.push_back({"assumptions can be met",
                                     "no run meets the assumptions, so it is vacuous",
                                     builder.add_search(some_run), true});
}

void apply_rule(StepBuilder& builder) {
  const Step& step = builder.step;
  const bool is_in_words = !step.stage || std::ranges::any_of(builder.premises(), [](const Step* premise) {
    return !premise->stage;
  });
  const auto if_formal = [&](void (*plan)(StepBuilder&)) {
    if (is_in_words) builder.require_justification();
    if (!is_in_words) plan(builder);
  };
  switch (step.claim.rule) {
    case Rule::Check:
    case Rule::Smc: plan_cases(builder); break;
    case Rule::Fact:
    case Rule::Scope: builder.require_justification(); break;
    case Rule::Formalize: plan_formalization(builder); break;
    case Rule::Comp: plan_comp(builder); break;
    case Rule::Split: if_formal(step.claim.premises.empty() ? plan_cases : plan_named_split); break;
    case Rule::Induction: if_formal(plan_induction); break;
    case Rule::Trace: if_formal(plan_trace); break;
  }
  require_a_run(builder);
  if (step.stage && step.objection.empty() && is_taken_on_trust(step)) plan_trials(builder);
}

}  // namespace

bool is_taken_on_trust(const Step& step) {
  return std::ranges::any_of(step.supports,
                             [](const Support& support) { return support.kind != "requirement"; });
}

Plan make_plan(const File& file, const Library& library, const LeafSettings& settings,
               verify::Docket& docket) {
  const std::vector<std::shared_ptr<Stage>> stages = make_stages(file, library);
  Plan plan;
  Diagnostics errors;
  std::size_t leaves = 0;
  for (const Claim& claim : file.claims) {
    Step step{claim, stages[plan.steps.size()]};
    StepBuilder builder(step, plan.steps, settings, docket);
    const bool is_sound = errors.attempt([&] {
      if (step.stage) sort_statements(builder);
      apply_rule(builder);
      leaves += step.cases.size() * (1 + step.covers.size() + 2 * step.chances.size());
      if (leaves > max_leaves)
        reject(claim.where,
               fmt::format("with this claim, the argument is past the limit of {} leaves", max_leaves));
    });
    if (!is_sound) step.stage.reset();
    if (leaves > max_leaves) break;
    plan.steps.push_back(std::move(step));
  }
  errors.throw_if_any();
  for (const Claim& stray : file.strays) plan.strays.push_back(stray.name);
  return plan;
}

}  // namespace assay::argument
