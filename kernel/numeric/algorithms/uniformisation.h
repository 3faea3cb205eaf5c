#pragma once

#include "kernel/numeric/algorithms/poisson_weights.h"
#include "kernel/numeric/algorithms/step_operator.h"

/// Transient analysis in continuous time without choices, by uniformisation: the chain is made to take its
/// steps at one common rate, so that their number within a time has a Poisson distribution. The first two
/// functions have the meaning of `payoff_at_time` and `reward_up_to_time` in transient.h.
namespace assay::numeric {

Vector<Bounds> chain_payoff_at_time(const TimedModel& chain, std::span<const Bounds> payoffs, double time,
                                    StateId focus, Budget& budget);
Vector<Bounds> chain_reward_up_to_time(const TimedModel& chain, double time, double absorbed_rate,
                                       StateId focus, Budget& budget);

/// The distribution of the number of steps within the time. Throws Unsupported if its mean exceeds 1e11.
PoissonWeights step_counts(const StepOperator& steps, double time, Budget& budget);

}  // namespace assay::numeric
