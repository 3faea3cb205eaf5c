#pragma once

#include "kernel/verify/witness_finder.h"

/// Shows that some run satisfies a *hypothesis* (the conjunction of the assumptions), in cases where a search
/// for a lasso (a path that ends in a cycle) fails. That happens if runs never repeat a state, for example
/// because the model has a clock or a real that drifts.
namespace assay::verify {

/// Tries to prove that some infinite run satisfies the query's hypothesis. It guesses a value for each random
/// draw, and replaces the draw by that constant. The resulting model is deterministic and has only one run,
/// so it is enough to verify the hypothesis on that model. False means only that no such run was found.
/// `any_run` is the search problem that has the hypothesis, and `true` as its *goal*, which is the further
/// formula that a run must satisfy.
bool has_constant_draw_run(const VerificationQuery& query, const logic::SearchProblem& any_run,
                           const EngineCall& call);

}  // namespace assay::verify
