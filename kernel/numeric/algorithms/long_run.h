#pragma once

#include "kernel/numeric/algorithms/timed_model.h"

namespace assay::numeric {

/// Returns for each state the optimal expected reward per unit of time in the long run. No state may be
/// absorbing.
///
/// Almost every run ends up in an end component, where the average, called the gain, is the same from all
/// states. So this finds the gain of each maximal end component, and then the optimal expectation of those
/// gains.
Vector<Bounds> long_run_average(const TimedModel& model, Budget& budget);

}  // namespace assay::numeric
