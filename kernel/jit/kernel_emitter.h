#pragma once

#include "kernel/ir/program.h"
#include "kernel/jit/builder.h"
#include "kernel/jit/frame.h"
#include "kernel/jit/tactics.h"

namespace assay::jit {

/// Emits the LLVM IR of the program's KernelFunction, which is the vectorised simulation loop, and of the
/// functions that it calls.
void emit_kernel(const ir::Program& program, const Tactics& tactics, const FrameLayout& frame,
                 llvm::Module& module);

}  // namespace assay::jit
