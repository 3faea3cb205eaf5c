#include <fmt/format.h>
#include <gmock/gmock.h>

#include "kernel/simulation/bytecode_simulator.h"
#include "kernel/simulation/jit/counted_rates.h"
#include "kernel/simulation/jit/option_routines.h"
#include "kernel/simulation/jit/simd_simulator.h"
#include "kernel/simulation/random_stream.h"
#include "tests/support/engines.h"
#include "tests/support/outcomes.h"
#include "tests/support/requirements.h"

// The cases of each stepping method that random models are too small or too tame to meet.

namespace assay::test {
namespace {

template <class Line>
std::string lines(int count, const Line& line) {
  std::string text;
  for (int i = 0; i < count; ++i) text += line(i) + "\n";
  return text;
}

void expect_all_to_agree(const smc::CheckRequest& request, std::uint64_t runs) {
  const auto instance = instance_of(request);
  for (const std::uint32_t seed : {3U, 4U}) {
    LaneCompiler compiler = compiler_for(seed);
    expect_agreement(instance->program, compiler, {seed, 3000},
                     std::vector(instance->program.monitors.size(), true), runs);
  }
}

TEST(TransitionTable, SearchesDecisionsOfManyUnequalOutcomes) {
  for (const char* kind : {"dtmc", "ctmc"}) {
    const std::string jumps = lines(70, [](int i) {
      return fmt::format("{} {}/(1000+69) : (x'=mod(x+{}, 71))", i == 0 ? "" : "+", i == 40 ? 1000 : 1,
                         i + 1);
    });
    const std::string resets = lines(20, [](int i) { return fmt::format("[a{0}] x>{0}*3 -> (x'={0});", i); });
    expect_all_to_agree(request_for(fmt::format("{} module m x : [0..70]; [] true -> {}; {} endmodule "
                                                "rewards [a3] true : x; x>9 : 0.5; endrewards",
                                                kind, jumps, resets),
                                    "P=? [ F<=40 x=33 ]; R=? [ F x=70 ]"),
                        30);
  }
}

TEST(TransitionTable, SettlesWordsNextToABound) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    // The first word of run 0 has the same leading 16 bits as the probability, or is next to it.
    const double p =
        (simulation::RandomStream(seed, 0).word() + std::array{-3.0, -1.0, 0.0, 1.0, 2.0, 700.0}.at(seed)) *
        0x1p-32;
    const auto instance = instance_of(request_for(
        fmt::format("dtmc module m s : [0..2]; [] s=0 -> {0} : (s'=1) + 1 - {0} : (s'=2); endmodule", p),
        "P=? [ X s=1 ]"));
    const ir::Program& program = instance->program;
    jit::SimdSimulator table(LaneCompiler().compile(program, {true, jit::plan_table(program).value()}),
                             program, {seed});
    simulate(table, {true}, 100);
    EXPECT_EQ(simulate(table, {true}, 1).at(0).front().verdict,
              seed < 3 ? simulation::RunVerdict::Violated : simulation::RunVerdict::Satisfied);
  }
}

TEST(TransitionTable, StaysRightOnceItIsFull) {
  // A state takes 8 kB, and no run meets the states of another.
  const std::string idle = lines(2000, [](int i) { return fmt::format("b{} : bool;", i); });
  const auto instance = instance_of(
      request_for("dtmc module m x : [0..1000000]; " + idle +
                      "[] true -> 0.5 : (x'=mod(2*x, 999983)) + 0.5 : (x'=mod(2*x+1, 999983)); endmodule",
                  "P=? [ F<=100 mod(x, 200)=7 & x>1000 ]"));
  const ir::Program& program = instance->program;
  jit::SimdSimulator table(LaneCompiler().compile(program, {true, jit::plan_table(program).value()}), program,
                           {1});
  EXPECT_EQ(simulate(table, {true}, 200),
            simulate(*simulation::make_scalar_simulator(program, {1}), {true}, 200));
}

std::string ring_of_queues(int queues) {
  return "ctmc module m " + lines(queues, [](int i) { return fmt::format("q{} : [0..9] init 1;", i); }) +
         lines(queues,
               [&](int i) {
                 return fmt::format("[] q{0}>0 & q{1}<9 -> {2} : (q{0}'=q{0}-1) & (q{1}'=q{1}+1);", i,
                                    (i + 1) % queues, 1.1 + 0.1 * i);
               }) +
         "endmodule";
}

TEST(SparseKernel, CompilesEachShapeOfOptionOnce) {
  const auto instance = instance_of(request_for(ring_of_queues(300), "P=? [ F<=0.1 q0=3 ]"));
  const ir::Program& program = instance->program;
  const jit::SparsePlan plan = jit::plan_sparse(program).value();
  EXPECT_THAT(plan.affected[7], testing::ElementsAre(6, 7, 8));
  // The last command has its variables in the other order.
  EXPECT_LE(
      jit::OptionRoutines(plan, program, lay_out_frame(program, plan, 8), jit::allowed_instruction_set())
          .shapes(),
      3);
  jit::SimdSimulator sparse(LaneCompiler().compile(program, {true, plan}), program, {1});
  EXPECT_EQ(simulate(sparse, {true}, 50),
            simulate(*simulation::make_scalar_simulator(program, {1}), {true}, 50));
}

TEST(SparseKernel, SkipsCommandsThatAProgramCounterRulesOut) {
  const smc::CheckRequest request =
      request_for("dtmc module m pc : [0..39]; x : [0..10];" +
                      lines(40,
                            [](int i) {
                              return fmt::format(
                                  "[] pc={} & x<10 -> 0.5 : (pc'={}) + 0.5 : (pc'={}) & (x'=mod(x+{}, 11));",
                                  i, (i + 1) % 40, (7 * i + 3) % 40, i);
                            }) +
                      "endmodule",
                  "P=? [ F<=60 pc=39 ]");
  EXPECT_THAT(jit::plan_sparse(instance_of(request)->program).value().affected[2],
              testing::ElementsAre(2, 3, 17));
  expect_all_to_agree(request, 100);
}

TEST(Lockstep, HasNoCliffInTheNumberOfCases) {
  constexpr int count = 90;
  const smc::CheckRequest request = request_for(
      fmt::format("dtmc module m n : [0..{}];", count - 1) +
          lines(count, [](int i) { return fmt::format("c{} : [0..3];", i); }) +
          lines(count,
                [](int i) {
                  return fmt::format("[] n={0} -> 0.3 : (c{0}'=min(c{0}+1, 3)) & (n'={1}) + 0.7 : (n'={1});",
                                     i, (i + 1) % count);
                }) +
          "endmodule",
      "P=? [ !(c1=3 & c2>0 | c50=3) U (c70=2 & c71=1 | c3=3) ]");
  EXPECT_EQ(jit::find_lockstep(instance_of(request)->program).value().cases.size(), count);
  LaneCompiler compiler;
  expect_agreement(instance_of(request)->program, compiler, {1}, {true}, 100);
}

TEST(Lockstep, CoversCasesBeyondTheStepsThatItFollows) {
  const auto instance = instance_of(request_for(R"(dtmc module m n : [0..200001]; x : [0..4];
      [] n<200000 -> 0.5 : (n'=n+1) & (x'=mod(x+1, 5)) + 0.5 : (n'=n+1);
      [] n=200000 -> 0.5 : (n'=n+1) & (x'=0) + 0.5 : (n'=n+1);
    endmodule)",
                                                "P=? [ F<=200001 n=200001 & x=0 ]"));
  const ir::Program& program = instance->program;
  jit::SimdSimulator lanes(LaneCompiler().compile(program, {true, jit::find_lockstep(program).value()}),
                           program, {1});
  EXPECT_EQ(simulate(lanes, {true}, 8),
            simulate(*simulation::make_scalar_simulator(program, {1}), {true}, 8));
}

TEST(DenseKernel, SharesOneDrawAmongTheCommandsOfAPartition) {
  const std::string households = lines(5, [](int i) {
    return fmt::format(R"(module m{0} h{0} : [0..2];
        [day] h{0}=0 & h{1}!=1 -> 0.05 : (h{0}'=1) + 0.95 : true;
        [day] h{0}=0 & h{1}=1 -> 0.25 : (h{0}'=1) + 0.25 : (h{0}'=2) + 0.5 : true;
        [day] h{0}=1 -> (1+h{1})/4 : (h{0}'=2) + 1-(1+h{1})/4 : true;
        [day] h{0}=2 -> {2};
      endmodule)",
                       i, (i + 1) % 5, i == 0 ? "true" : fmt::format("(h{}'=0)", i));
  });
  expect_all_to_agree(
      request_for("dtmc " + households, "P=? [ F<=50 h1=1 & h2=1 & h3=1 ]; P=? [ h0<2 U h4=2 ]"), 100);
}

TEST(DenseKernel, SplitsProbabilitiesThatDependOnConditions) {
  expect_all_to_agree(
      request_for(R"(dtmc formula p = x>2 ? 0.4 : 0.12; formula q = b ? 0.15 : x=0 ? 0.3 : 0.02;
      module m x : [0..9]; b : bool;
        [] x<9 -> p : (x'=x+1) + q : (b'=!b) + 1-p-q : (x'=max(x-1, 0));
        [] x=4 -> (b ? 1 : 0.5) : (x'=0) + (b ? 0 : 0.5) : (x'=6);
      endmodule)",
                  "P=? [ F<=40 x=9 ]; P=? [ !b U x=5 ]"),
      200);
}

TEST(CountedRates, FindsTheLargestUnitAndBoundsTheExitRate) {
  const auto find = [](const std::string& commands) {
    const auto instance = instance_of(
        request_for("ctmc module m x : [0..10]; pc : [0..2];" + commands + "endmodule", "P=? [ F x=3 ]"));
    const auto rates = jit::CountedRates::find(instance->program.model);
    return rates ? std::vector{rates->unit(), rates->max_total()} : std::vector<double>();
  };
  using testing::DoubleEq;
  using testing::ElementsAre;
  EXPECT_THAT(find("[] true -> 0.7 : (x'=1); [] true -> 1.6 : (x'=2); [] x>0 -> 0.005*x : (x'=3);"),
              ElementsAre(DoubleEq(0.005), 140 + 320 + 10));
  EXPECT_THAT(find("[] true -> 1/3 : (x'=1) + x/4 : (x'=2);"), ElementsAre(DoubleEq(1.0 / 12), 4 + 30));
  EXPECT_THAT(find("[] pc=0 -> 4 : (pc'=1); [] pc=1 -> 6 : (pc'=2); [] pc=1 -> 2 : (pc'=0);"),
              ElementsAre(2, 4));
  for (const char* rate : {"1/(1+x)", "1.1 - 0.1*x", "1e-12", "pow(2, 0.5)*1e-6"})
    EXPECT_THAT(find(fmt::format("[] true -> 1 : (x'=1); [] true -> {} : (x'=2);", rate)), testing::IsEmpty())
        << rate;
}

TEST(CountedRates, AgreeInALargeModelWithShortAndLongCounts) {
  for (const char* properties :
       {"P=? [ F<=2 q0=4 ]; P=? [ q1<4 U[0.5,1] q2=0 ]; P=? [ F q5=3 ]", "R=? [ C<=1 ]"}) {
    for (const char* slowest : {"0.1", "1e-6"}) {
      const std::string leak = fmt::format(
          " module leak b : bool; [] true -> {} : (b'=!b); endmodule rewards true : q3; endrewards", slowest);
      expect_all_to_agree(request_for(ring_of_queues(40) + leak, properties), 60);
    }
  }
}

TEST(CountedRates, LeaveCloseCallsToTheInterpreter) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    simulation::RandomStream stream(seed, 0);
    // The rates are 0.1 times these counts. The first count ends within 2^-29 of the race's point.
    const double first = std::round(stream.uniform() * 0x1p28);
    const double delay = stream.exponential() / (first * 0.1 + (0x1p28 - first) * 0.1);
    const double bound = seed % 2 == 0 ? delay : std::nextafter(delay, 0);
    const auto instance =
        instance_of(request_for(fmt::format("ctmc module m s : [0..2]; [] s=1 -> 0.1 : (s'=2); [] s=0 -> "
                                            "{}*0.1 : (s'=1); [] s=0 -> {}*0.1 : (s'=2); endmodule",
                                            first, 0x1p28 - first),
                                seed < 20 ? "P=? [ X s=1 ]" : fmt::format("P=? [ F<={} s>0 ]", bound)));
    const ir::Program& program = instance->program;
    ASSERT_TRUE(jit::CountedRates::find(program.model));
    jit::SimdSimulator lanes(LaneCompiler().compile(program, {.is_for_plain_runs = true}), program, {seed});
    EXPECT_EQ(simulate(lanes, {true}, 1),
              simulate(*simulation::make_scalar_simulator(program, {seed}), {true}, 1))
        << seed;
  }
}

TEST(ScriptKernel, AgreesOnIntsAtTheirLimits) {
  for (const char* update :
       {"x += k * 300000000;", "x -= k * 500000000;", "x = (x + k) * 7;", "x = (x - k) * 3 >> 1;",
        "x = (k + 3) << 14; y = x % 7 + x / 7 + x / 8;", "x = k - 3 >> 1; y = (k + 3) % 3 + x % 2;",
        "a[(k + 3) % 3] = k * 9000; x = a[y % 3] * 2; y += 1;", "b[(k + 3) * 2] += k; x = b[y % 20]; y += 1;",
        "if (k > 0) { r += normal(0, 1); } else { r -= normal(0, 2) * normal(1, 1); }"}) {
    smc::CheckRequest request = requirements_request(fmt::format(
        "tick 1 s; var k : int; var x : int; var y : int; var a : int[3]; var b : int[20]; var r : double;"
        "initial mode M {{ every tick {{ k = uniform_int(-3, 4); {} }} }}"
        "property p = R=? [ max x + 0.5 * y + r ];",
        update));
    request.horizons = {30};
    SCOPED_TRACE(update);
    expect_all_to_agree(request, 40);
  }
}

}  // namespace
}  // namespace assay::test
