#pragma once

#include "cli/options.h"
#include "kernel/smc/simulated_run.h"

namespace assay::cli {

using smc::SimulatedRun;

/// Reads the files, tells their warnings, and makes the run. Throws InputError.
SimulatedRun make_simulated_run(const SimulateCommand& command);

}  // namespace assay::cli
