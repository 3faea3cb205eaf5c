#pragma once

#include "kernel/ir/program.h"
#include "kernel/jit/builder.h"
#include "kernel/jit/frame.h"

namespace assay::jit {

/// Emits the program's KernelFunction.
void emit_kernel(const ir::Program& program, const FrameLayout& frame, const Builder& builder);

}  // namespace assay::jit
