#pragma once

#include "kernel/smc/methods/batch_simulator.h"
#include "kernel/smc/methods/query_context.h"
#include "kernel/smc/methods/weighted_sample.h"

namespace assay::methods {

/// The pilot for rare events: trial runs that choose and tune a method before the real samples are taken. It
/// finds which verdict is the rare one, tries importance splitting and failure biasing in several variants,
/// and stores the cheapest in `tuning`. It may also choose *plain* runs, which are ordinary Monte Carlo runs
/// of the unchanged model.
void choose_rare_method(const QueryContext& context, Tuning& tuning, const SimulatorFactory& factory);

/// Builds the program for the chosen method. Requires `tuning.is_weighted()`.
RareEventProgram make_rare_program(const QueryContext& context, const Tuning& tuning);

}  // namespace assay::methods
