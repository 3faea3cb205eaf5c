#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "kernel/simulation/bytecode_simulator.h"
#include "kernel/simulation/interpreter.h"
#include "kernel/simulation/jit/simd_simulator.h"
#include "kernel/simulation/random_stream.h"
#include "tests/support/engines.h"
#include "tests/support/outcomes.h"
#include "tests/support/random_model.h"
#include "tests/support/random_requirements.h"
#include "tests/support/requirements.h"

namespace assay::test {
namespace {

using Names = std::vector<std::string>;

/// With links at nearly all locations, in no sensible order.
void expect_chain_to_agree(const ir::Program& program, const Names& control,
                           const simulation::RunRules& rules, const std::vector<bool>& watched) {
  const auto seed = static_cast<std::uint32_t>(rules.seed);
  const std::vector<ir::Variable>& variables = program.model.variables;
  jit::LocationChain chain;
  for (const std::string& name : control) {
    const auto found = std::ranges::find(variables, name, &ir::Variable::name);
    chain.control.add(ir::VarId{static_cast<std::uint32_t>(found - variables.begin())}, found->range);
  }
  for (jit::Location location = 0; location <= chain.control.fields.back().mask() + 1; ++location) {
    const auto exists = [&](const auto& field) {
      return program.model[field.variable].range.contains(field.decode(location));
    };
    if (location != seed % 8 && std::ranges::all_of(chain.control.fields, exists))
      chain.links.push_back({location, 1U << (seed + location) % 3, (seed + location) % 4 == 0});
  }
  simulation::Interpreter interpreter(program, rules);
  jit::SimdSimulator chained(compiler_for(seed).compile(program, {true, chain}), program, rules);
  ASSERT_EQ(simulate(chained, watched, 70), simulate(interpreter, watched, 70));
}

class RandomModels : public testing::TestWithParam<std::uint32_t> {};
INSTANTIATE_TEST_SUITE_P(Batch, RandomModels, testing::Range(0U, 4U));

TEST_P(RandomModels, CompiledLanesAgreeWithTheInterpreterBitForBit) {
  for (std::uint32_t seed = GetParam() * 30; seed < (GetParam() + 1) * 30; ++seed) {
    const auto [model, properties] = random_model(seed, seed % 2 == 1, seed % 3 == 0);
    SCOPED_TRACE(fmt::format("seed {}\n{}{}", seed, model, properties));
    const auto instance = instance_of(request_for(model, properties));
    std::vector<bool> watched(instance->program.monitors.size(), true);
    watched[seed % watched.size()] = false;
    LaneCompiler compiler = compiler_for(seed);
    expect_agreement(instance->program, compiler, {seed, seed % 4 == 0 ? 40U : 600U}, watched,
                     70 + seed / 2 % 2);
  }
}

TEST_P(RandomModels, SoDoChainsOfAnyLayout) {
  for (std::uint32_t seed = GetParam() * 10; seed < (GetParam() + 1) * 10; ++seed) {
    const auto [model, properties] = random_model_with_control_flow(seed, seed % 3 == 0);
    SCOPED_TRACE(fmt::format("seed {}\n{}{}", seed, model, properties));
    const auto instance = instance_of(request_for(model, properties));
    const ir::Program& program = instance->program;
    const simulation::RunRules rules{seed, seed % 4 == 0 ? 41U : 600U};
    std::vector watched(program.monitors.size(), seed % 2 == 0);
    watched[seed % watched.size()] = true;
    LaneCompiler compiler = compiler_for(seed);
    expect_agreement(program, compiler, rules, watched, 70);
    expect_chain_to_agree(program, seed % 2 == 0 ? Names{"pc"} : Names{"flag", "pc"}, rules, watched);
  }
}

TEST_P(RandomModels, SoDoLanesInLockstep) {
  int in_lockstep = 0;
  for (std::uint32_t seed = GetParam() * 10; seed < (GetParam() + 1) * 10; ++seed) {
    const auto [model, properties] = random_model_with_loops(seed, seed % 3 == 0);
    SCOPED_TRACE(fmt::format("seed {}\n{}{}", seed, model, properties));
    const auto instance = instance_of(request_for(model, properties));
    std::vector watched(instance->program.monitors.size(), seed % 2 == 0);
    watched[seed % watched.size()] = true;
    LaneCompiler compiler = compiler_for(seed);
    expect_agreement(instance->program, compiler, {seed, seed % 4 == 0 ? 41U : 600U}, watched,
                     70 + seed / 2 % 2);
    in_lockstep += jit::find_lockstep(instance->program) ? 1 : 0;
  }
  EXPECT_GE(in_lockstep, 5);
}

TEST(Lockstep, TakesJustWhatNoDrawInfluences) {
  const auto instance =
      instance_of(request_for(R"(dtmc module m i : [0..9]; coin : bool; echo : bool; j : [0..3];
      [] i<9 -> 0.5 : (i'=i+1) & (coin'=true) & (echo'=coin) + 0.5 : (i'=i+1) & (coin'=false) & (echo'=coin);
      [] i=9 & j<3 -> (i'=0) & (j'=j+1);
    endmodule)",
                              "P=? [ F j=3 & echo ]"));
  EXPECT_EQ(jit::find_lockstep(instance->program).value().variables,
            (std::vector{ir::VarId{0}, ir::VarId{3}}));
}

TEST(Lockstep, HoldsWhileEarlyBsccChecksAreSkippedOrNot) {
  // Some runs in a hundred last until the first search for a trap.
  const auto instance = instance_of(request_for(R"(dtmc module m n : [0..4999]; x : [0..2];
      [] true -> 0.0002 : (x'=x=0 ? 1 : x) & (n'=mod(n+1, 5000)) + 0.0005 : (x'=x=0 ? 2 : x) & (n'=mod(n+1, 5000)) + 0.9993 : (n'=mod(n+1, 5000));
    endmodule)",
                                                "P=? [ x=0 U x=1 & n<2000 ]"));
  const ir::Program& program = instance->program;
  const jit::CodegenStrategy strategy{true, jit::find_lockstep(program).value()};
  for (const std::uint64_t runs : {3000U, 3001U}) {
    jit::SimdSimulator lanes(LaneCompiler().compile(program, strategy), program, {1});
    EXPECT_EQ(simulate(lanes, {true}, runs),
              simulate(*simulation::make_scalar_simulator(program, {1}), {true}, runs));
  }
}

TEST(ShortInts, DoNotWrapIntoTheRangeOfALongerOne) {
  const auto instance = instance_of(request_for(R"(dtmc module m k : [0..9]; c : [30000..40000]; x : [0..9];
      [] k<9 -> 0.5 : (k'=k+1) & (c'=k=5 ? -32000 : 30000) & (x'=min(x+1, 9)) + 0.5 : (k'=k+1) & (c'=k=5 ? -32000 : 30000);
    endmodule)",
                                                "P=? [ F<=9 x>3 ]"));
  LaneCompiler compiler;
  expect_agreement(instance->program, compiler, {1}, {true}, 50);
}

TEST(ShortInts, AreRightAtTheirEdges) {
  std::uint32_t seed = 0;
  for (const auto& [low, high] :
       {std::pair{-32768, 32767}, {32760, 32767}, {-32768, -32761}, {32764, 32771}, {-20000, 20000}}) {
    for (const char* kind : {"dtmc", "ctmc"}) {
      // The last command leaves the range now and then, by so much that 16 bits would wrap back into it.
      const std::string model =
          fmt::format(R"({2} module m pc : [0..2]; x : [{0}..{1}] init {1}; y : [{0}..{1}] init {0};
          [] pc=0 -> 0.25 : (pc'=1) & (x'={0}) + 0.25 : (pc'=1) & (x'={0}+2) + 0.25 : (pc'=1) & (x'={0}+4) + 0.25 : (pc'=1) & (x'={0}+6);
          [] pc=1 -> 0.5 : (pc'=2) & (y'=min({1}, y+x-({0}))) + 0.5 : (pc'=2) & (x'={0}+{1}-x);
          [] pc=2 & x-y>-x+y -> 0.9 : (pc'=0) & (y'=max({0}, y-3)) + 0.08 : (pc'=1) & (y'={1}) + 0.02 : (pc'=0) & (x'=x+1);
          [] pc=2 & x<=y -> 0.98 : (pc'=0) & (x'=y) + 0.02 : (pc'=0) & (y'=x+65536);
        endmodule )",
                      low, high, kind);
      SCOPED_TRACE(model);
      const auto instance =
          instance_of(request_for(model, "P=? [ F<=30 x+y>2*y+5 & pc=0 ]; P=? [ G<=30 (-x!=y) ]"));
      LaneCompiler compiler = compiler_for(++seed);
      expect_agreement(instance->program, compiler, {seed, 600}, {true, true}, 100);
    }
  }
}

TEST(Synchronisation, IsNotExpandedIntoItsCombinations) {
  std::string model = "ctmc ";
  for (int i = 0; i < 40; ++i)
    model += fmt::format(
        "module m{0} x{0} : [0..2]; [go] x{0}=0 -> 0.75 : (x{0}'=1); [go] x{0}=0 -> 0.25 : (x{0}'=2); "
        "endmodule ",
        i);
  smc::CheckRequest request = request_for(model, "P=? [ F<=1 x0=1 & x39=2 ]");
  LaneCompiler compiler;
  expect_agreement(instance_of(request)->program, compiler, {1}, {true}, 50);
  const stats::Estimate estimate = check(request).estimate();
  const double truth = (1 - std::exp(-1.0)) * 0.75 * 0.25;
  EXPECT_LE(estimate.bounds.lower, truth);
  EXPECT_GE(estimate.bounds.upper, truth);
}

TEST(Chains, AgreeAcrossSynchronisedModules) {
  const auto instance = instance_of(request_for(R"(dtmc
    module a p : [-2..3] init -2; x : [0..6]; f : bool;
      [go] p=-2 -> 0.25 : (p'=-1) & (x'=0) + 0.25 : (p'=-1) & (x'=2) + 0.25 : (p'=0) & (x'=4) + 0.25 : (p'=0) & (x'=6);
      [] p=-1 -> x/6 : (p'=1) & (f'=true) + 1-x/6 : (p'=0);
      [go] p=0 & x<3 -> (p'=1) & (f'=false);
      [go] p=0 & x>=3 -> (p'=2);
      [] p=1 & mod(x, p)=0 -> (p'=2);
      [back] p=2 -> 0.99 : (p'=-2) + 0.01 : (p'=3);
      [] p=3 -> 0.5 : (x'=mod(x+1, 7)) + 0.5 : true;
    endmodule
    module b q : [0..2]; n : [0..100];
      [go] q=0 -> 0.3 : (q'=1) + 0.7 : (q'=2) & (n'=min(n+1, 100));
      [go] q>0 -> (q'=2);
      [back] q>0 -> (q'=0);
    endmodule
    rewards [go] true : x/3; f : 0.1; endrewards)",
                                                "P=? [ F n=40 ]; P=? [ p<3 U<=90 n=9 & f ]; R=? [ F p=3 ]"));
  EXPECT_TRUE(jit::plan_chain(instance->program, 16));
  for (const std::uint32_t seed : {0U, 3U})
    expect_chain_to_agree(instance->program, {"p", "q"}, {seed, 5000}, {true, true, true});
}

TEST_P(RandomModels, SoDoRunsThatGoOnFromAnother) {
  for (std::uint32_t seed = GetParam() * 20; seed < (GetParam() + 1) * 20; ++seed) {
    const auto instance =
        instance_of(request_for(random_model(seed, seed % 2 == 1, false).model, "R=? [ F x0=4 & b0 ]"));
    const ir::Program& program = instance->program;
    const ir::State origin = simulation::Interpreter(program, {seed, 3}).run({0}, {true}).last_state;
    simulation::Interpreter interpreter(program, {seed, 300});
    const Outcomes expected = simulate(interpreter, {true}, 20, origin);
    ASSERT_EQ(simulate(*make_scalar_simulator(program, simulation::RunRules{seed, 300}), {true}, 20, origin),
              expected)
        << seed;
    const jit::SteppingMethod method = seed % 4 < 2 ? jit::SteppingMethod(jit::plan_table(program).value())
                                                    : jit::plan_sparse(program).value();
    jit::SimdSimulator lanes(compiler_for(seed).compile(program, {false, method}), program, {seed, 300});
    ASSERT_EQ(simulate(lanes, {true}, 20, origin), expected) << seed;
    ASSERT_EQ(simulate(lanes, {true}, 20), simulate(interpreter, {true}, 20)) << seed;
  }
}

TEST_P(RandomModels, SoDoTheyOnRequirements) {
  for (std::uint32_t seed = GetParam() * 10; seed < (GetParam() + 1) * 10; ++seed) {
    smc::CheckRequest request = requirements_request(random_requirements(seed));
    request.horizons = {40};
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, request.input.model.text));
    const auto instance = instance_of(request);
    LaneCompiler compiler = compiler_for(seed);
    expect_agreement(instance->program, compiler, {seed},
                     std::vector(instance->program.monitors.size(), true), 100);
  }
}

TEST(CompiledLanes, SettleATieAsTheInterpreterDoes) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    // The first word of run 0 leaves this choice in doubt.
    const double p = (simulation::RandomStream(seed, 0).word() + 0.5) * 0x1p-32;
    const char* depends_on_state = seed % 2 == 0 ? "" : " + s";
    const auto instance = instance_of(request_for(
        fmt::format("dtmc module m s : [0..2]; [] s=0 -> {0}{1} : (s'=1) + 1 - {0} : (s'=2); endmodule", p,
                    depends_on_state),
        "P=? [ X s=1 ]"));
    LaneCompiler compiler;
    expect_agreement(instance->program, compiler, {seed}, {true}, 20);
  }
}

std::unique_ptr<smc::QueryGroup> ring_of(unsigned queues) {
  std::string model = "ctmc module m ";
  for (unsigned i = 0; i < queues; ++i) model += fmt::format("q{} : [0..9] init 1;", i);
  for (unsigned i = 0; i < queues; ++i)
    model += fmt::format("[] q{0}>0 & q{1}<9 -> 1 : (q{0}'=q{0}-1) & (q{1}'=q{1}+1);", i, (i + 1) % queues);
  return instance_of(request_for(model + "endmodule", "P=? [ F<=1 q0=3 ]"));
}

TEST(BytecodeSimulator, AgreesWithTheInterpreterOnALargeModel) {
  const auto instance = ring_of(300);
  simulation::Interpreter interpreter(instance->program, {1});
  EXPECT_EQ(simulate(*simulation::make_scalar_simulator(instance->program, {1}), {true}, 20),
            simulate(interpreter, {true}, 20));
}

TEST(Compiler, ReusesCodeAcrossASweepAndStaysRight) {
  const smc::QuerySet subject(
      request_for("ctmc const N; const double r; module m x : [0..N]; [] x<N -> r : (x'=x+1); [] x>0 -> 1.25 "
                  ": (x'=x-1); endmodule",
                  "P=? [ F<=9.5 x=N ]", "N=5:9,r=1.3:0.2:2.1"));
  LaneCompiler compiler;
  for (const std::vector<std::size_t>& queries : subject.streams())
    expect_agreement(subject.make_group(queries)->program, compiler, {1}, {true}, 50);
  EXPECT_EQ(subject.streams().size(), 25);
  // For each of four strategies: the first point, and once for each constant that is seen to vary.
  EXPECT_LE(compiler.compilations(), 12);
}

}  // namespace
}  // namespace assay::test
