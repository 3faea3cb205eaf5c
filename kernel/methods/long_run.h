#pragma once

#include "kernel/methods/rig.h"
#include "kernel/methods/setup.h"

namespace assay::methods {

/// The pilot for long-run (steady-state) queries, which use replicated batch means. It doubles the batch
/// length until neighbouring batches look independent and the initial transient has passed. More replications
/// would not reduce the remaining initialisation bias, so it continues until few replications suffice for the
/// requested precision.
void tune_length(const Brief& brief, Tuning& tuning, const Bench& bench);

}  // namespace assay::methods
