#pragma once

#include "kernel/tesl/solver.h"

namespace assay::tesl {

/// Scenarios that make a run concrete for some clocks, at one instant or at all: a tick that is free becomes
/// absent, and a tag that is unknown is drawn between its known neighbours, or within 10 of the only one. A
/// tag for which several draws leave no prefix stays unknown.
Scenarios concretization_of(const Solver& solver, const Run& run, const Clocks& clocks,
                            std::optional<std::uint64_t> instant, std::uint64_t seed);

}  // namespace assay::tesl
