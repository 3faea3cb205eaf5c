#pragma once

#include "kernel/verify/verification_query.h"

/// The task that estimates a probability by Monte Carlo simulation, for the rule `smc` of `assay argue`.
namespace assay::verify {

/// Makes a task that estimates the conditional probability P(property | hypothesis) by rejection sampling.
/// The *hypothesis* is the conjunction of the assumptions.
///
/// Each call of `perform` simulates one range of run numbers, which its TaskPart gives. It discards the runs
/// that violate the hypothesis. In a case split such as `x=3`, it also discards the runs that start with
/// other values of `query.fixed_variables`. The result's `counts` say how many runs are left, and how many of
/// those satisfy the property. A run counts as undecided if it ends before the hypothesis or the property is
/// decided. The caller turns the counts into a confidence interval.
///
/// `horizon` is the step at which temporal operators without a bound end, if any. Throws InputError.
std::unique_ptr<VerificationTask> make_sampler(VerificationQuery query, logic::Horizon horizon,
                                               std::uint64_t seed);

}  // namespace assay::verify
