#pragma once

#include "kernel/numeric/algorithms/timed_model.h"

namespace assay::numeric {

/// Returns the gain, which is the optimal long-run reward per unit of time, of a model that is one end
/// component (see graph_analysis.h). The upper bound is 0 only if the gain is 0, and the lower bound of a
/// probability is 1 only if it is 1.
Bounds gain_of_end_component(const TimedModel& component, Budget& budget);

}  // namespace assay::numeric
