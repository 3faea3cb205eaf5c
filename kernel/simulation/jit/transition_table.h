#pragma once

#include <memory>

#include "kernel/simulation/jit/lane_frame.h"
#include "kernel/simulation/jit/table_plan.h"

namespace assay::jit {

/// A table stops growing at this size. Runs that need more of it then fall back to a scalar simulator.
inline constexpr std::size_t max_table_bytes = std::size_t{64} << 20U;

/// Returns the runtime that fills in the frame's table, as the kernel meets edges that have not been
/// computed.
std::unique_ptr<KernelRuntime> make_transition_table(const TablePlan& plan, const ir::Program& program,
                                                     LaneFrame& frame);

}  // namespace assay::jit
