#pragma once

#include "kernel/numeric/algorithms/timed_model.h"

/// Transient analysis: what happens up to a given time, or within a given number of steps. The payoff of a
/// state is what a run is worth if it is in that state at the end.
///
/// Each function returns a vector that is indexed by state. `focus` is the one state whose value the caller
/// needs, and the other values are then meaningless. If it is `no_state`, all values are computed.
namespace assay::numeric {

/// Returns the optimal expected payoff of the state that the model is in at that time. Bounded reachability
/// is the case of absorbing goal states with the payoff 1.
Vector<Bounds> payoff_at_time(const TimedModel& model, std::span<const Bounds> payoffs, double time,
                              StateId focus, Budget& budget);

/// Returns the optimal expected reward up to that time. An absorbing state earns between 0 and
/// `absorbed_rate` per unit of time. Throws Unsupported for a model in continuous time whose choices matter.
Vector<Bounds> reward_up_to_time(const TimedModel& model, double time, double absorbed_rate, StateId focus,
                                 Budget& budget);

}  // namespace assay::numeric
