#pragma once

#include <string>

#include "cli/simulation.h"

/// A single run in words.
namespace assay::cli {

/// Which run it is, what its properties made of it, and whether it agrees with its reference.
std::string describe_outcomes(const Simulation& simulation);

/// Its first divergence, the rows of the reference that it does not reach, and its fault: for standard error.
std::string describe_troubles(const Simulation& simulation);

}  // namespace assay::cli
