#pragma once

#include <memory>

#include "kernel/simulation/jit/lane_frame.h"
#include "kernel/simulation/jit/option_routines.h"

/// The C++ half of the stepping method `sparse` (see sparse_plan.h), which the compiled function (the
/// *kernel*) calls in each step. Each SIMD *lane* of the kernel's *frame* holds one run. A *move* is a
/// command, or a choice or synchronisation of other moves. An *option* is one of the model's top-level moves,
/// and its *weight* is its rate or its count of enabled commands. simulation_kernel.h defines the terms of
/// the JIT.
namespace assay::jit {

/// Returns the runtime that keeps a sum tree of the options' weights for each lane of the frame, and that
/// chooses and takes options for the kernel.
std::unique_ptr<KernelRuntime> make_sparse_runtime(std::shared_ptr<const OptionRoutines> routines,
                                                   const ir::Program& program, LaneFrame& frame);

}  // namespace assay::jit
