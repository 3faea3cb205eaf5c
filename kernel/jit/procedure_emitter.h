#pragma once

#include "kernel/ir/program.h"
#include "kernel/jit/builder.h"
#include "kernel/jit/frame.h"

namespace assay::jit {

/// Whether the caller may read scratch variables from the frame once a procedure has returned.
enum class Scratch : std::uint8_t { Kept, Discarded };

/// Emits a function for each root, and for all that it may call. In a lane that faults, the observed
/// variables keep their values. Returns the names of the roots' functions.
std::vector<std::string> emit_procedures(const ir::Model& model, const std::vector<ir::ProcedureId>& roots,
                                         const std::vector<ir::VarId>& observed, Scratch scratch,
                                         const FrameLayout& frame, llvm::Module& module);

/// Runs a procedure in the lanes of `where`. Returns those that have faulted, in it or before, and those
/// that it has put in doubt.
Builder::Returned call_procedure(const Builder& builder, ir::ProcedureId procedure, Vector where,
                                 Vector faulted);

}  // namespace assay::jit
