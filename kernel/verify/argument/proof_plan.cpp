#include "kernel/verify/argument/proof_plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/verify/argument/proof_step_builder.h"

namespace assay::argument {
namespace {

using logic::Quantifier;

/// Sorts the claim's formulas into assumptions, assertions about all runs, covers (about some run) and
/// probabilities.
void classify_statements(ProofStepBuilder& builder) {
  ProofStep& step = builder.step;
  const ClaimModel& claim_model = *step.claim_model;
  for (const auto* some : {&step.claim.assumptions, &step.claim.restrictions}) {
    for (const Span& written : *some) {
      builder.formula(written, "assumed");
      step.assumptions.push_back(claim_model[written]);
    }
  }
  step.hypothesis = builder.all_of(clauses_of(step.assumptions));
  for (const Span& written : step.claim.assertions) {
    const ClaimStatement& statement = claim_model[written];
    if (statement.quantifier == Quantifier::ForAll) step.assertions.push_back(statement);
    if (statement.quantifier == Quantifier::Exists) step.covers.push_back(statement);
    if (statement.quantifier == Quantifier::Quantitative) step.probability_queries.push_back(statement);
  }
  for (const Span& written : step.claim.covers) {
    if (claim_model[written].quantifier == Quantifier::Quantitative)
      reject(written, "a probability or threshold may not be covered");
    step.covers.push_back(claim_model[written]);
  }
}

/// Adds the side condition that some run meets the claim's assumptions. A search for the claim's assertions
/// checks that by itself.
void require_non_vacuity(ProofStepBuilder& builder) {
  const ProofStep& step = builder.step;
  const bool is_searched =
      !step.case_tasks.empty() && step.case_tasks.front().assertions && !step.claim.round;
  if (!step.claim_model || step.assumptions.empty() || is_searched) return;
  verify::VerificationQuery some_run = builder.make_lemma(*step.hypothesis, builder.all_of({}));
  some_run.is_existential = some_run.is_non_vacuity_check = true;
  builder.step.side_conditions.push_back({"assumptions can be met",
                                          "no run meets the assumptions, so it is vacuous",
                                          builder.add_search(some_run), true});
}

void apply_rule(ProofStepBuilder& builder) {
  const ProofStep& step = builder.step;
  const bool is_informal =
      !step.claim_model ||
      std::ranges::any_of(builder.premises(), [](const ProofStep* premise) { return !premise->claim_model; });
  const auto if_formal = [&](void (*plan)(ProofStepBuilder&)) {
    if (is_informal) builder.require_justification();
    if (!is_informal) plan(builder);
  };
  switch (step.claim.rule) {
    case ProofRule::Check:
    case ProofRule::Smc: plan_cases(builder); break;
    case ProofRule::Fact:
    case ProofRule::Scope: builder.require_justification(); break;
    case ProofRule::Formalize: plan_formalization(builder); break;
    case ProofRule::Comp: plan_comp(builder); break;
    case ProofRule::Split: if_formal(step.claim.premises.empty() ? plan_cases : plan_named_split); break;
    case ProofRule::Induction: if_formal(plan_induction); break;
    case ProofRule::Trace: if_formal(plan_trace); break;
  }
  require_non_vacuity(builder);
  if (step.claim_model && step.inapplicable_reason.empty() && is_trusted(step)) plan_quick_checks(builder);
}

}  // namespace

bool is_trusted(const ProofStep& step) {
  return std::ranges::any_of(
      step.trusted, [](const TrustedItem& trusted_item) { return trusted_item.kind != "requirement"; });
}

ProofPlan make_plan(const ArgumentFile& file, const ModelFiles& model_files, const LeafSettings& settings,
                    verify::ObligationCache& cache) {
  const std::vector<std::shared_ptr<ClaimModel>> claim_models = make_claim_models(file, model_files);
  ProofPlan plan;
  Diagnostics errors;
  std::size_t leaves = 0;
  for (const Claim& claim : file.claims) {
    ProofStep step{claim, claim_models[plan.steps.size()]};
    ProofStepBuilder builder(step, plan.steps, settings, cache);
    const bool is_ok = errors.attempt([&] {
      if (step.claim_model) classify_statements(builder);
      apply_rule(builder);
      leaves += step.cases.size() * (1 + step.covers.size() + 2 * step.probability_queries.size());
      if (leaves > max_leaves)
        reject(claim.span,
               fmt::format("with this claim, the argument is past the limit of {} leaves", max_leaves));
    });
    if (!is_ok) step.claim_model.reset();
    if (leaves > max_leaves) break;
    plan.steps.push_back(std::move(step));
  }
  errors.throw_if_any();
  for (const Claim& unused_claim : file.unused_claims) plan.unused_claims.push_back(unused_claim.name);
  return plan;
}

}  // namespace assay::argument
