#pragma once

#include <optional>

#include "kernel/numeric/algorithms/timed_model.h"

namespace assay::numeric {

/// Estimates the optimal bias of a model that is one end component: how much more a run earns in all from
/// each state than from the worst one. It uses policy iteration with state elimination, so it copes with
/// stiff models. The estimates prove nothing by themselves. Returns nothing if they take more than that much
/// work.
std::optional<Vector<double>> estimate_bias(const TimedModel& component, Work max_work, Budget& budget);

}  // namespace assay::numeric
