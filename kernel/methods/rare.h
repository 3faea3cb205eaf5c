#pragma once

#include "kernel/methods/rig.h"
#include "kernel/methods/setup.h"
#include "kernel/methods/weighted.h"

namespace assay::methods {

/// The pilot for rare events. It finds which verdict is the rare one, tries importance splitting and failure
/// biasing in several variants, and stores the cheapest in `tuning`. It may also choose plain Monte Carlo.
void choose_rare_method(const Brief& brief, Tuning& tuning, const Bench& bench);

/// Builds the program for the chosen method. Requires `tuning.is_weighted()`.
RareProgram make_rare_program(const Brief& brief, const Tuning& tuning);

}  // namespace assay::methods
