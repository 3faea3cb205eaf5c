#pragma once

#include "kernel/verify/verification_query.h"

/// The task that estimates a conditional probability by Monte Carlo simulation, for the leaves of an
/// argument.
namespace assay::verify {

/// The task counts the runs of a part that satisfy the hypothesis and have the fixed values, and how many of
/// those have the property. A run whose hypothesis stays undecided counts as undecided. Throws InputError.
std::unique_ptr<VerificationTask> make_sampler(VerificationQuery query, logic::Horizon horizon,
                                               std::uint64_t seed);

}  // namespace assay::verify
