#pragma once

#include "kernel/simulation/jit/function_builder.h"

/// Emits the first and the last part of a kernel, which start and count runs in bulk. They work on the
/// RefillArea of the frame, which a RunBuffer maintains.
namespace assay::jit {

/// The lanes that take a run from the queue get its random stream, in the order of the lanes.
void emit_taking_of_runs(const FunctionBuilder& builder, const FrameLayout& frame,
                         InstructionSet instructions);

/// Adds up the outcomes that are in the frame for the decided lanes, as far as they are countable.
void emit_counting_of_runs(const FunctionBuilder& builder, const ir::Program& program,
                           const FrameLayout& frame, SimdVector decided);

}  // namespace assay::jit
