#pragma once

#include "kernel/verify/verification_query.h"

/// The task that decides a VerificationQuery. It chooses the engine, replays any witness, and checks for
/// faults, for vacuity and whether the trigger is reachable.
namespace assay::verify {

/// Throws InputError, for example if the explicit engine is requested for a model that draws a real.
std::unique_ptr<VerificationTask> make_verifier(VerificationQuery query);

}  // namespace assay::verify
