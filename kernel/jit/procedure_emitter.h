#pragma once

#include "kernel/ir/program.h"
#include "kernel/jit/builder.h"
#include "kernel/jit/frame.h"

namespace assay::jit {

/// Emits a function for each procedure that the program's script may call.
void emit_procedures(const ir::Program& program, const FrameLayout& frame, llvm::Module& module);

/// Runs a procedure in the lanes of `where`. Returns those that have faulted, in it or before, and those
/// that it has put in doubt.
Builder::Returned call_procedure(const Builder& builder, ir::ProcedureId procedure, Vector where,
                                 Vector faulted);

}  // namespace assay::jit
