#pragma once

#include <memory>

#include "kernel/jit/kernel.h"
#include "kernel/sim/run.h"

namespace assay::jit {

/// Returns a simulator that reduces branch divergence for a kernel with a mode variable. A vector executes
/// the code of every mode that any of its lanes is in. So this simulator keeps several frames of runs in
/// progress, and every few steps it moves runs between them to group those with the same mode.
std::unique_ptr<sim::Engine> make_sorting_engine(Kernel kernel, const ir::Program& program,
                                                 const sim::RunRules& rules);

}  // namespace assay::jit
