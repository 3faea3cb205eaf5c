#pragma once

#include "kernel/numeric/algorithms/timed_model.h"

namespace assay::numeric {

/// Returns the optimal long-run reward per unit of time of a model that is one end component. As in a
/// TotalRewardProblem, the bounds show whether it is exactly 0, or for a probability exactly 1.
Bounds gain_of_end_component(const TimedModel& component, Budget& budget);

}  // namespace assay::numeric
