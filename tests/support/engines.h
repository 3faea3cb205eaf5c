#pragma once

#include <memory>

#include "kernel/simulation/jit/kernel_compiler.h"
#include "tests/support/checking.h"

/// Compares the simulators with the interpreter.
namespace assay::test {

/// Lowers the queries of the first work stream, which belongs to the first point of a sweep.
std::unique_ptr<smc::QueryGroup> instance_of(const smc::CheckRequest& request);

/// Compiles kernels of one width.
class LaneCompiler : public jit::KernelCompiler {
 public:
  explicit LaneCompiler(unsigned width = 16,
                        jit::InstructionSet instructions = jit::allowed_instruction_set())
      : KernelCompiler(instructions), width_(width) {}

  jit::SimulationKernel compile(const ir::Program& program, const jit::CodegenStrategy& strategy = {}) {
    return KernelCompiler::compile(program, strategy, width_);
  }

 private:
  unsigned width_;
};

/// Picks a width, and an instruction set whose code this machine can run.
LaneCompiler compiler_for(std::uint32_t seed);

/// Expects every simulator, with every CodegenStrategy that fits the model, to give the interpreter's
/// outcomes bit for bit.
void expect_agreement(const ir::Program& program, LaneCompiler& compiler, const simulation::RunRules& rules,
                      const std::vector<bool>& watched, std::uint64_t runs);

}  // namespace assay::test
