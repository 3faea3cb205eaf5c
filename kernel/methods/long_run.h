#pragma once

#include "kernel/methods/rig.h"
#include "kernel/methods/setup.h"

namespace assay::methods {

/// Doubles the length of a batch until neighbouring batches look independent and the start is forgotten. More
/// replications would not shrink what is left of the start, so it goes on until few of them reach the goal.
void tune_length(const Brief& brief, Tuning& tuning, const Bench& bench);

}  // namespace assay::methods
