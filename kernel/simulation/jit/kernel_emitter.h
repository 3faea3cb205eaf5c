#pragma once

#include "kernel/ir/program.h"
#include "kernel/simulation/jit/codegen_strategy.h"
#include "kernel/simulation/jit/frame_layout.h"
#include "kernel/simulation/jit/function_builder.h"

/// Emits the *kernel*: the compiled function that steps one run in each SIMD *lane*. It starts new runs in
/// the lanes that the caller marks as *fresh*, and then repeats a *pass*, which makes steps by one of several
/// *stepping methods*, until enough lanes are idle. Last, it stores the runs in the *frame*, the memory that
/// holds them between calls. A lane that needs *fallback* has its run repeated by a scalar simulator.
/// simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// Emits the LLVM IR of the program's KernelFunction, which is the vectorised simulation loop, and of the
/// functions that it calls.
void emit_kernel(const ir::Program& program, const CodegenStrategy& strategy, const FrameLayout& frame,
                 InstructionSet instructions, llvm::Module& module);

}  // namespace assay::jit
