#pragma once

#include <memory>

#include "kernel/simulation/jit/kernel_compiler.h"
#include "tests/support/checking.h"

namespace assay::test {

/// At the first point.
std::unique_ptr<smc::QueryGroup> instance_of(const smc::CheckRequest& request);

/// Some width, and some processor that this one can stand in for.
jit::JitTarget target_for(std::uint32_t seed);

/// Every engine, with all tactics that fit the model, must give the interpreter's outcomes bit for bit.
void expect_agreement(const ir::Program& program, jit::KernelCompiler& compiler,
                      const simulation::RunRules& rules, const std::vector<bool>& watched,
                      std::uint64_t runs);

}  // namespace assay::test
