#pragma once

#include <memory>

#include "kernel/simulation/jit/kernel_compiler.h"
#include "tests/support/checking.h"

/// Compares the simulators with the interpreter.
namespace assay::test {

/// Lowers the queries of the first work stream, which belongs to the first point of a sweep.
std::unique_ptr<smc::QueryGroup> instance_of(const smc::CheckRequest& request);

/// Picks a vector width, and a processor whose code this machine can run.
jit::JitTarget target_for(std::uint32_t seed);

/// Expects every simulator, with every CodegenStrategy that fits the model, to give the interpreter's
/// outcomes bit for bit.
void expect_agreement(const ir::Program& program, jit::KernelCompiler& compiler,
                      const simulation::RunRules& rules, const std::vector<bool>& watched,
                      std::uint64_t runs);

}  // namespace assay::test
