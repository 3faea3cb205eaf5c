#pragma once

#include <memory>

#include "kernel/simulation/jit/lane_frame.h"
#include "kernel/simulation/jit/table_plan.h"

/// The C++ half of the stepping method `table`, which the compiled function (the *kernel*) calls. The table
/// has a *row* for each random decision within a step, and a random 32-bit *word* selects one of the row's
/// *edges*: see table_plan.h. A *move* is a command, or a choice or synchronisation of other moves. An
/// *option* is one of the model's top-level moves. simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// A table stops growing at this size. Runs that need more of it then fall back to a scalar simulator.
inline constexpr std::size_t max_table_bytes = std::size_t{64} << 20U;

/// Returns the *runtime*: the C++ object that fills in the table in the kernel's memory (the *frame*), as the
/// kernel meets edges that have not been computed.
std::unique_ptr<KernelRuntime> make_transition_table(const TablePlan& plan, const ir::Program& program,
                                                     LaneFrame& frame);

}  // namespace assay::jit
