#pragma once

#include "kernel/simulation/jit/function_builder.h"

/// Emits the first and the last part of a *kernel*, the compiled function that steps one run in each SIMD
/// *lane*. The first part starts new runs from a queue, and the last adds up the outcomes of runs that have
/// ended. A run may take only nanoseconds, so both use vector instructions. They work on the RefillArea,
/// which holds that queue and those sums. It is in the *frame*, the memory that holds the runs between calls.
/// simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// The lanes that take a run from the queue get its random stream, in the order of the lanes.
void emit_taking_of_runs(const FunctionBuilder& builder, const FrameLayout& frame,
                         InstructionSet instructions);

/// Adds up the outcomes that are in the frame for the decided lanes, as far as the caller needs only their
/// sums, which a simulation::CountingScope says.
void emit_counting_of_runs(const FunctionBuilder& builder, const ir::Program& program,
                           const FrameLayout& frame, SimdVector decided);

}  // namespace assay::jit
