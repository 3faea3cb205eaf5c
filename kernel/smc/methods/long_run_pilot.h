#pragma once

#include "kernel/smc/methods/batch_simulator.h"
#include "kernel/smc/methods/query_context.h"

namespace assay::methods {

/// The pilot for long-run (steady-state) queries, which use replicated batch means. It doubles the batch
/// length until neighbouring batches look independent and the initial transient has passed. More replications
/// would not reduce the remaining initialisation bias, so it continues until few replications suffice for the
/// requested precision.
void tune_batch_length(const QueryContext& context, Tuning& tuning, const SimulatorFactory& factory);

}  // namespace assay::methods
