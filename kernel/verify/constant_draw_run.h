#pragma once

#include "kernel/verify/witness_finder.h"

/// Shows that a hypothesis is not vacuous when no lasso satisfies it, as with a clock or a real that drifts.
namespace assay::verify {

/// Tries to prove that some infinite run satisfies the query's hypothesis, though it may never repeat a
/// state. The run makes the same draws in every step. So it is the only run of a deterministic model, and the
/// hypothesis is verified on that model. `any_run` is the problem with the hypothesis and no goal.
bool has_constant_draw_run(const VerificationQuery& query, const logic::SearchProblem& any_run,
                           const EngineCall& call);

}  // namespace assay::verify
