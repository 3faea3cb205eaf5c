#pragma once

#include "kernel/ir/program.h"
#include "kernel/simulation/jit/codegen_strategy.h"
#include "kernel/simulation/jit/frame_layout.h"
#include "kernel/simulation/jit/function_builder.h"

namespace assay::jit {

/// Emits the LLVM IR of the program's KernelFunction, which is the vectorised simulation loop, and of the
/// functions that it calls.
void emit_kernel(const ir::Program& program, const CodegenStrategy& strategy, const FrameLayout& frame,
                 InstructionSet instructions, llvm::Module& module);

}  // namespace assay::jit
