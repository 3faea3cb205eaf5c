#pragma once

#include <memory>

#include "kernel/simulation/jit/lane_frame.h"
#include "kernel/simulation/jit/option_routines.h"

namespace assay::jit {

/// Returns the runtime that keeps a sum tree of the options' weights for each lane of the frame, and that
/// chooses and takes options for the kernel.
std::unique_ptr<KernelRuntime> make_sparse_runtime(std::shared_ptr<const OptionRoutines> routines,
                                                   const ir::Program& program, LaneFrame& frame);

}  // namespace assay::jit
