#pragma once

#include <string>

#include "cli/simulated_run.h"

/// A single run in words.
namespace assay::cli {

/// Which run it is, what its properties made of it, and whether it agrees with its reference.
std::string describe_outcomes(const SimulatedRun& simulation);

/// Its first divergence, the rows of the reference that it does not reach, and its fault: for standard error.
std::string describe_diagnostics(const SimulatedRun& simulation);

}  // namespace assay::cli
