#pragma once

#include "kernel/verify/witness_finder.h"

namespace assay::verify {

/// Whether an endless run is shown to meet the conjecture's hypothesis, though it may never repeat a state,
/// as with a clock or a real that drifts. That run makes the same draws in each step, so it is the only run
/// of a simpler model, and the hypothesis is proved of that one. `any_run` has the hypothesis and no goal.
bool has_steady_run(const Conjecture& conjecture, const logic::Problem& any_run, const EngineCall& call);

}  // namespace assay::verify
