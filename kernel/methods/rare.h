#pragma once

#include "kernel/methods/rig.h"
#include "kernel/methods/setup.h"
#include "kernel/methods/weighted.h"

namespace assay::methods {

/// Finds which verdict is the rare one, tries each way to sample it, and settles on the cheapest.  That may
/// be plain runs.
void choose_rare_method(const Brief& brief, Tuning& tuning, const Bench& bench);

/// For a tuning that is weighted.
RareProgram make_rare_program(const Brief& brief, const Tuning& tuning);

}  // namespace assay::methods
