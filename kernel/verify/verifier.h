#pragma once

#include "kernel/verify/verification_query.h"

/// The task that decides a VerificationQuery. It chooses the engine, replays any witness, and checks for
/// faults, for vacuity and whether the trigger is reachable.
///
/// The query says that all runs that satisfy its *hypothesis* (the assumptions) have a property or, if it is
/// *existential*, that some do. A *witness* is a counterexample or an example. A *fault* is a run-time error
/// of the model, which ends the run. A proof is *vacuous* if no run satisfies the hypothesis. The *trigger*
/// is the condition that makes the property apply, such as the `a` in `whenever a then b`.
///
/// The engines are an *explicit* search of the states and the SMT solver Z3. A *leaf* is the part of the task
/// that a worker computes as one unit. A *quick check* is a search with a small budget. A *history variable*
/// holds a past value that a formula reads.
namespace assay::verify {

/// Throws InputError, for example if the explicit engine is requested for a model that draws a real.
std::unique_ptr<VerificationTask> make_verifier(VerificationQuery query);

}  // namespace assay::verify
