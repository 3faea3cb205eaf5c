#include "tests/support/engines.h"

#include <gtest/gtest.h>

#include "kernel/simulation/bytecode_simulator.h"
#include "kernel/simulation/interpreter.h"
#include "kernel/simulation/jit/mode_sorting_simulator.h"
#include "kernel/simulation/jit/simd_simulator.h"
#include "tests/support/outcomes.h"

namespace assay::test {

std::unique_ptr<smc::QueryGroup> instance_of(const smc::CheckRequest& request) {
  const smc::QuerySet subject(request);
  auto instance = subject.make_group(subject.streams().front());
  instance->throw_errors();
  return instance;
}

jit::JitTarget target_for(std::uint32_t seed) {
  jit::JitTarget target{.width = std::array{16U, 1U, 4U, 8U, 32U}.at(seed % 5)};
#ifdef __x86_64__
  if (seed % 7 == 0) target.cpu = "x86-64";  // Neither wide vectors nor fused multiply-add.
  if (seed % 7 == 1 && __builtin_cpu_supports("avx2")) target.cpu = "haswell";
#endif
  return target;
}

void expect_agreement(const ir::Program& program, jit::KernelCompiler& compiler,
                      const simulation::RunRules& rules, const std::vector<bool>& watched,
                      std::uint64_t runs) {
  simulation::Interpreter interpreter(program, rules);
  const Outcomes expected = simulate(interpreter, watched, runs);
  const auto compare = [&](simulation::Simulator&& engine, const char* name) {
    const Outcomes got = simulate(engine, watched, runs);
    ASSERT_EQ(got.size(), runs);
    for (const auto& [run, outcomes] : expected) ASSERT_EQ(got.at(run), outcomes) << name << ", run " << run;
  };
  const auto compare_lanes = [&](const jit::CodegenStrategy& strategy, const char* name) {
    compare(jit::SimdSimulator(compiler.compile(program, strategy), program, rules), name);
  };
  compare_lanes({}, "lanes");
  if (const auto* script = std::get_if<ir::Script>(&program.model.behaviour)) {
    jit::SimulationKernel kernel = compiler.compile(program, {.is_for_plain_runs = true});
    compare(jit::SimdSimulator(kernel, program, rules), "streamlined");
    // Sorting by any variable must leave the outcomes unchanged.
    if (!kernel.mode_variable) kernel.mode_variable = script->fault;
    compare(std::move(*make_mode_sorting_simulator(kernel, program, rules)), "sorted");
    return;
  }
  compare(std::move(*make_scalar_simulator(program, rules)), "sparse");
  if (program.model.time() == ir::Time::Continuous) compare_lanes({.is_for_plain_runs = true}, "overrunning");
  if (const jit::LocationChain chain = jit::plan_chain(program, 16); !chain.links.empty())
    compare_lanes({.is_for_plain_runs = true, .chain = chain}, "chained");
  if (const jit::LockstepPlan lockstep = jit::find_lockstep(program); !lockstep.cases.empty())
    compare_lanes({.is_for_plain_runs = true, .lockstep = lockstep}, "in lockstep");
}

}  // namespace assay::test
