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

LaneCompiler compiler_for(std::uint32_t seed) {
  using enum jit::InstructionSet;
  // The basic set of x86 has neither wide vectors nor fused multiply-add.
  const jit::InstructionSet wanted = std::array{Basic, Avx2, Avx512, Avx2, Avx512, Avx2, Avx512}.at(seed % 7);
  return LaneCompiler(std::array{16U, 1U, 4U, 8U, 32U}.at(seed % 5),
                      std::min(wanted, jit::allowed_instruction_set()));
}

void expect_agreement(const ir::Program& program, LaneCompiler& compiler, const simulation::RunRules& rules,
                      const std::vector<bool>& watched, std::uint64_t runs) {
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
  compare(std::move(*make_scalar_simulator(program, rules)), "bytecode");
  compare_lanes({.is_for_plain_runs = true}, "plain lanes");
  const auto compare_if_planned = [&](const auto& plan, bool is_for_plain_runs, const char* name) {
    if (plan) compare_lanes({is_for_plain_runs, *plan}, name);
  };
  compare_if_planned(jit::plan_chain(program, 16), true, "chain");
  compare_if_planned(jit::find_lockstep(program), true, "lockstep");
  compare_if_planned(jit::plan_table(program), rules.seed % 3 != 0, "table");
  compare_if_planned(jit::plan_sparse(program), rules.seed % 3 != 1, "sparse");
}

}  // namespace assay::test
