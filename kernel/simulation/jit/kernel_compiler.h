#pragma once

#include "kernel/simulation/jit/codegen_strategy.h"
#include "kernel/simulation/jit/simulation_kernel.h"

/// The entry point of the JIT. It compiles a *program* (a model with its monitors) with LLVM to a *kernel*,
/// which is a function that simulates one run in each SIMD *lane*, and caches the machine code.
/// simulation_kernel.h defines the terms of the JIT.
namespace assay::jit {

/// Compiles programs. All programs in the process that differ only in their constants, such as the points of
/// a parameter sweep, share machine code.
///
/// Generating LLVM IR is fast, but turning it into machine code is slow. So the IR of each program is
/// generated with all constants known, and is compared with earlier programs. Constants that have been seen
/// to vary become arguments, and the others stay folded into the code. Thus no front end or pass needs to
/// know which constants are swept.
class KernelCompiler {
 public:
  explicit KernelCompiler(InstructionSet instructions = allowed_instruction_set())
      : instructions_(instructions) {}

  /// The width is the number of lanes: a power of two up to `max_width`. Throws ExecutionDenied.
  SimulationKernel compile(const ir::Program& given, const CodegenStrategy& strategy, unsigned width);
  InstructionSet instructions() const { return instructions_; }

  /// Returns how many times machine code was generated because the cache had none.
  std::size_t compilations() const { return compilations_; }

 private:
  InstructionSet instructions_;
  std::size_t compilations_ = 0;
};

/// Compiles procedures without a simulation loop. Entry i of the code is procedure i. It takes the lanes to
/// run in, and returns the lanes that *fault*, which means that a statement fails in them. In those lanes
/// only the `observed` variables are valid afterwards.
std::unique_ptr<const MachineCode> compile_procedures(const ir::Model& model,
                                                      const std::vector<ir::ProcedureId>& procedures,
                                                      const std::vector<ir::VarId>& observed,
                                                      const FrameLayout& frame);

}  // namespace assay::jit
