// Plans quick checks of trusted claims. A justification must not hide a run that refutes its claim.

#include "kernel/argument/step_builder.h"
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

void plan_trials(StepBuilder& builder) {
  Step& step = builder.step;
  const auto try_out = [&](const logic::Clause& property, bool is_cover) -> std::optional<TaskId> {
    verify::Conjecture conjecture = builder.conjecture(*step.hypothesis, property);
    conjecture.engine = verify::Engine::Auto;
    conjecture.is_existential = is_cover;
    conjecture.is_wary = !is_cover;
    conjecture.is_trial = true;
    if (!is_accepted([&] { make_verifier(conjecture); })) return std::nullopt;
    return builder.add_search(conjecture);
  };
  Trials& trials = step.trials.emplace();
  if (!step.assertions.empty())
    trials.assertions = try_out(builder.all_of(clauses_of(step.assertions)), false);
  for (const Statement& cover : step.covers) trials.covers.push_back(try_out(cover.clause, true));
  for (const Statement& chance : step.chances) {
    verify::Conjecture conjecture = builder.conjecture(*step.hypothesis, chance.clause);
    conjecture.is_trial = true;
    const bool can_refute =
        chance.threshold && is_accepted([&] { make_sampler(conjecture, step.claim.horizon, 0); });
    trials.samples.push_back(can_refute ? std::optional(builder.add_sample(conjecture)) : std::nullopt);
  }
}

}  // namespace assay::argument
