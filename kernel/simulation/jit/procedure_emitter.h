#pragma once

#include "kernel/ir/program.h"
#include "kernel/simulation/jit/frame_layout.h"
#include "kernel/simulation/jit/function_builder.h"

/// Emits the procedures of a script as vector functions, one LLVM function per procedure.
///
/// Each SIMD *lane* holds one run, whose variables are in the *frame*, the memory of the compiled code. A
/// lane *faults* if a statement fails in it. A lane that needs *fallback* has its run repeated by a scalar
/// simulator. simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// Says whether the caller may read *scratch* variables (temporaries that are not part of the state) from the
/// frame after a procedure has returned.
enum class ScratchPolicy : std::uint8_t { Kept, Discarded };

/// Emits a function for each *root* (a procedure that is called from outside) and for every procedure that a
/// root may call. In a lane that faults, the `observed` variables keep their values from before the fault.
/// Returns the names of the roots' functions.
std::vector<std::string> emit_procedures(const ir::Model& model, const std::vector<ir::ProcedureId>& roots,
                                         const std::vector<ir::VarId>& observed, ScratchPolicy scratch,
                                         const FrameLayout& frame, llvm::Module& module);

/// Emits a call of a procedure for the lanes in `where`. Returns the lanes that have faulted, in this call or
/// earlier, and the lanes that need fallback.
FunctionBuilder::ReturnedMasks call_procedure(const FunctionBuilder& builder, ir::ProcedureId procedure,
                                              SimdVector where, SimdVector faulted);

}  // namespace assay::jit
