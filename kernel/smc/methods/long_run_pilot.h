#pragma once

#include "kernel/smc/methods/batch_simulator.h"
#include "kernel/smc/methods/query_context.h"

namespace assay::methods {

/// The pilot (the trial runs) for long-run, or steady-state, queries. These use replicated batch means: each
/// run is cut into batches of equal length, and gives the mean of their averages. The pilot doubles the batch
/// length until neighbouring batches look independent and the initial transient has passed. More replications
/// would not reduce the remaining initialisation bias, so it continues until few replications suffice for the
/// requested precision.
void tune_batch_length(const QueryContext& context, Tuning& tuning, const SimulatorFactory& factory);

}  // namespace assay::methods
