#pragma once

#include "kernel/numeric/algorithms/timed_model.h"

namespace assay::numeric {

/// Returns the gain, which is the optimal long-run reward per unit of time, of an end component (see
/// graph_analysis.h). The upper bound is 0 only if the gain is 0, and the lower bound of a probability is 1
/// only if it is 1.
///
/// The component consists of `states`, and of those of their rows that are in `has_row`. `position_of` maps
/// each of these states to its position in `states`, which are in descending order.
Bounds gain_of_end_component(const TimedModel& model, std::span<const StateId> states,
                             std::span<const StateId> position_of, const Membership& has_row, Budget& budget);

}  // namespace assay::numeric
