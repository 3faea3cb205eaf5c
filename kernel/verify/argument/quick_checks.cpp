// Plans the quick checks of a trusted claim. A claim is trusted if the argument accepts it without proof, as
// a fact or because of a justification. A quick check is a brief search or a small sample that may refute it.
//
// An *argument* is a structured proof, and each of its *claims* has *assertions* about the runs of a model. A
// *justification* is a text by the author that assay cannot check. A *step* is a claim with the tasks
// (searches and samples) that it needs.

#include "kernel/verify/argument/proof_step_builder.h"
#include "kernel/verify/sampler.h"
#include "kernel/verify/verifier.h"

namespace assay::argument {
namespace {

/// A claim may be trusted precisely because the engines reject it, so a rejection is not an error here.
bool is_accepted(const std::function<void()>& make) try {
  make();
  return true;
} catch (const InputError&) {
  return false;
}

}  // namespace

void plan_quick_checks(ProofStepBuilder& builder) {
  ProofStep& step = builder.step;
  const auto add_quick_search = [&](const logic::AnnotatedFormula& property,
                                    bool is_reachability_goal) -> std::optional<TaskId> {
    verify::VerificationQuery query = builder.make_query(*step.hypothesis, property);
    query.engine = verify::EngineKind::Auto;
    query.is_existential = is_reachability_goal;
    query.checks_faults_and_vacuity = !is_reachability_goal;
    query.is_quick_check = true;
    if (!is_accepted([&] { make_verifier(query); })) return std::nullopt;
    return builder.add_search(query);
  };
  QuickChecks& quick_checks = step.quick_checks.emplace();
  if (!step.assertions.empty())
    quick_checks.assertions = add_quick_search(builder.all_of(clauses_of(step.assertions)), false);
  for (const ClaimStatement& cover : step.covers)
    quick_checks.covers.push_back(add_quick_search(cover.annotated, true));
  for (const ClaimStatement& probability_query : step.probability_queries) {
    verify::VerificationQuery query = builder.make_query(*step.hypothesis, probability_query.annotated);
    query.is_quick_check = true;
    const bool can_refute =
        probability_query.threshold && is_accepted([&] { make_sampler(query, step.claim.horizon, 0); });
    quick_checks.samples.push_back(can_refute ? std::optional(builder.add_sample(query)) : std::nullopt);
  }
}

}  // namespace assay::argument
