#pragma once

#include <memory>

#include "kernel/simulation/jit/simulation_kernel.h"
#include "kernel/simulation/simulator.h"

/// A *kernel* is a compiled function that steps one run in each SIMD *lane*, and a *frame* is the memory for
/// one such set of runs. The *mode* of a run is the value of the variable on which most of its code branches
/// (mode_analysis.h). simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// Returns a simulator that reduces branch divergence for a kernel with a mode variable. A vector executes
/// the code of every mode that any of its lanes is in. So this simulator keeps several frames of runs in
/// progress, and every few steps it moves runs between them to group those with the same mode.
std::unique_ptr<simulation::Simulator> make_mode_sorting_simulator(SimulationKernel kernel,
                                                                   const ir::Program& program,
                                                                   const simulation::RunRules& rules);

}  // namespace assay::jit
