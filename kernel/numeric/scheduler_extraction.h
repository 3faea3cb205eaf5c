#pragma once

#include "kernel/numeric/explored_model.h"

namespace assay::numeric {

/// If the question asks for it, stores in the solution a scheduler that attains the values, which are those
/// of the question in each explored state.
void record_scheduler(ExploredModel& explored, const Question& asked, std::span<const Bounds> values,
                      Budget& budget, Solution& solution);

}  // namespace assay::numeric
