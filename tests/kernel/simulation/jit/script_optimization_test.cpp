#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "kernel/ir/effects.h"
#include "kernel/ir/optimize.h"
#include "kernel/ir/real_bounds.h"
#include "kernel/simulation/interpreter.h"
#include "kernel/simulation/jit/hyperperiod.h"
#include "tests/support/engines.h"
#include "tests/support/requirements.h"

namespace assay::test {
namespace {

/// A model with some declarations and one mode, as it is and streamlined.
class ScriptOptimization : public testing::Test {
 protected:
  void load(const std::string& declarations, const std::string& tick, const std::string& property) {
    smc::CheckRequest request = requirements_request(
        fmt::format("tick 1 s; {} initial mode M {{ every tick {{ {} }} }} property p = {};", declarations,
                    tick, property));
    request.horizons = {200};
    instance = instance_of(request);
    lean = ir::optimize(instance->program).model;
  }

  std::vector<bool> all() const { return std::vector(instance->program.monitors.size(), true); }

  void expect_engines_to_agree() const {
    LaneCompiler compiler;
    expect_agreement(instance->program, compiler, {1}, all(), 40);
  }

  template <class Visit>
  void for_each_of_a_step(Visit visit) const {
    for_each_reachable_statement(lean, lean[lean.script().step].body, visit);
  }

  std::vector<std::string> written_in_a_step() const {
    std::vector<std::string> names;
    for (const ir::VarId id : written_variables(lean, lean[lean.script().step].body)) {
      if (lean[id].is_declared()) names.push_back(lean[id].name);
    }
    return names;
  }

  std::unique_ptr<smc::QueryGroup> instance;
  ir::Model lean;
};

TEST_F(ScriptOptimization, DropsTheChecksOfFiltersAndSums) {
  load("input u : double ~ normal(0, 1); var mean : double; var sum : double; var lead : double;",
       "mean += 0.25 * (u - mean); sum += mean / 8; if (sum - lead > 0.1) { lead += 0.1; } else { lead = "
       "sum; }",
       "R=? [ max lead ]");
  for_each_of_a_step([&](const ir::Statement& statement) { EXPECT_FALSE(may_fail(lean, statement)); });
  expect_engines_to_agree();
}

TEST_F(ScriptOptimization, SlicesAwayWhatNoPropertyDependsOn) {
  load(
      "input idle : double ~ normal(0, 1); input wait : double ~ exponential(2); input u : double ~ "
      "normal(0, 1);"
      "var x : double; var gate : bool; var log_of_x : double; var blown : double = 1; var n : int in [0, "
      "150];",
      "gate = u > 0; if (gate) { x = 0.5 * x + 1; } log_of_x = 0.9 * log_of_x + x * idle + wait;"
      "if (u > 2) { blown *= 1e60; } if (u > -0.7) { n += 1; }",
      "R=? [ integral x ]");
  EXPECT_THAT(written_in_a_step(), testing::UnorderedElementsAre("u", "x", "gate", "blown", "n"));
  expect_engines_to_agree();
}

TEST_F(ScriptOptimization, HoistsWhatIsConstantForARun) {
  load("var mass : double = uniform(-0.1, 2); var x : double;",
       "if (mass > 0 || x > 5) { x = 0.5 * x + exp(-1 / mass) * sqrt(mass); } else { x += bernoulli(0.03) ? "
       "1 : 0; }",
       "R=? [ max x ]");
  for_each_of_a_step([&](const ir::Statement& statement) {
    for (std::vector<ir::ExprId> rest = expressions_of(statement); !rest.empty();) {
      const ir::Expr& expr = lean.expressions[rest.back()];
      rest.pop_back();
      std::ranges::copy(operands_of(expr), std::back_inserter(rest));
      const auto* unary = std::get_if<ir::Unary>(&expr.node);
      EXPECT_FALSE(unary != nullptr && unary->op == ir::UnaryOp::Sqrt);
    }
  });
  expect_engines_to_agree();
}

TEST_F(ScriptOptimization, ChecksAChainOfProductsOnlyAtItsEnd) {
  load("var x : double = 2; var y : double;",
       "let a = x * x; let b = a * a - x; x = b * uniform(0, 1); y = x;", "R=? [ max y ]");
  int checked = 0;
  for_each_of_a_step([&](const ir::Statement& statement) { checked += may_fail(lean, statement) ? 1 : 0; });
  EXPECT_EQ(checked, 1);
  expect_engines_to_agree();
}

TEST_F(ScriptOptimization, FindsAnOverflowThatALaterStatementWouldHide) {
  for (const char* rest : {"x = 1 / a;", "x = min(a, 5);", "y += 1; x = a - a;", "if (y > 0) x = a;",
                           "if (y > 0) x = a; else x = y > 0 ? a : 0;", "x = 0 * a;"}) {
    SCOPED_TRACE(rest);
    load("var big : double = 1; var x : double; var y : double;",
         std::string("big *= uniform(0, 1e9); let a = big * big; ") + rest, "R=? [ integral 1 + x + y ]");
    expect_engines_to_agree();
  }
}

TEST_F(ScriptOptimization, DividesSmallIntsUpToTheLimitOfAShortReciprocal) {
  for (const int divisor : {3, 7, 255}) {
    const int largest = 65'535 / divisor;
    load(fmt::format("var n : int in [0, {}];", largest),
         fmt::format("n = {0} - uniform_int(0, 300) % {0};", largest),
         fmt::format("R=? [ integral n / {0} + 0.001 * (n % {0}) ]", divisor));
    expect_engines_to_agree();
  }
}

TEST_F(ScriptOptimization, KeepsTheOrderOfDrawsInABatch) {
  load(
      "input noise : double[7] ~ normal(0, 1); var a : double; var b : double; var c : double; var x : "
      "double;",
      "a = normal(0, 1); b = uniform(0, 1); c = normal(a, 2); if (b < 0.5) { a = normal(c, 1); c = normal(a, "
      "1); }"
      "for i in 0..6 { x = 0.7 * x + noise[i]; } x += a - c;",
      "R=? [ max x ]");
  expect_engines_to_agree();
}

TEST_F(ScriptOptimization, NoRunLeavesTheBoundsOfItsReals) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same models each time.
  const auto one_of = [&](const std::vector<std::string>& choices) {
    return choices[random() % choices.size()];
  };
  int bounded = 0;
  for (int model = 0; model < 150; ++model) {
    std::string tick;
    for (const char* name : {"a", "b", "c"}) {
      const std::string other = one_of({"a", "b", "c", "u", "u", "1e290", "a * b", "sat(c, -3, 2)"});
      const std::string gain = one_of({"0.1", "0.999", "1", "1.001", "1.999", "2.001", "-0.01", "30"});
      tick += fmt::format(
          fmt::runtime(one_of({"{0} += {1} * ({2} - {0});", "{0} = {1} * {0} + {2};",
                               "{0} = ({2} - {0}) / {1};", "{0} = u > 1 ? {2} : -{0} * {1};", "{0} = {2};"})),
          name, gain, other);
    }
    SCOPED_TRACE(tick);
    load("input u : double ~ uniform(0.5, 2); var a : double = 1; var b : double; var c : double = -5;", tick,
         "G a != 7");
    const ir::Program& program = instance->program;
    const std::vector<ir::Range> ranges = infer_real_ranges(program);
    bounded += static_cast<int>(
        std::ranges::count_if(program.model.variables_of(ir::Role::Declared), [&](ir::VarId id) {
          return program.model[id].type == ir::Type::Real && ranges[index(id)].high < ir::max_real;
        }));
    simulation::Interpreter(program, {1}).run({0}, all(), [&](const simulation::VisitedState& visit) {
      for (std::size_t i = 0; i < visit.state.size(); ++i)
        ASSERT_TRUE(ranges[i].contains(visit.state[i])) << i;
    });
  }
  EXPECT_GT(bounded, 100);
}

/// Modes that each filter their own variables, or all call one module that does.
std::unique_ptr<smc::QueryGroup> model_with_modes(bool share_their_work) {
  std::string model =
      "tick 1 s; input u : double ~ uniform(0, 1); var gain : double = uniform(1, 2); var n : int in [0, 60];"
      "var x : double[36]; module all(in u, x; out x) { for i in 0..35 { x[i] = 0.9 * x[i] + sin(u + i); } }";
  for (int i = 0; i < 6; ++i) {
    const std::string own =
        fmt::format("for i in {}..{} {{ x[i] = 0.9 * x[i] + sin(u + i) * sqrt(gain); }}", 6 * i, 6 * i + 5);
    model += fmt::format("{} mode M{} {{ every tick {{ {} n += u > 0.8 ? 1 : 0; }} to M{} when u < 0.03; }}",
                         i == 0 ? "initial" : "", i, share_their_work ? "call all;" : own, (i + 1) % 6);
  }
  smc::CheckRequest request =
      requirements_request(model +
                           "property peak = R=? [ max x[n % 36] ]; property late = F (x[35] < -5 && X x[35] "
                           "> -5); property soon = G (active(M2) -> F<=30 active(M3));");
  request.horizons = {300};
  return instance_of(request);
}

TEST(PeriodicTasks, HaveTheHyperperiodOfTheFrequentOnes) {
  const auto instance = instance_of(requirements_request(R"(tick 1 s; var x : double;
    initial mode Run {
      every 4 s { x += normal(0, 1); }
      every 6 s offset 1 s { x /= 2; }
      every 7 s { x += 1; }
      every 20 s { x -= 1; }
      every 1 h { x = 0; }
    })",
                                                         "G<=500 x < 4"));
  // With 7, the multiple would be 84.
  EXPECT_EQ(jit::hyperperiod_of(instance->program.model.script()), 60);
  LaneCompiler compiler;
  expect_agreement(instance->program, compiler, {1}, {true}, 300);
}

TEST(Modes, SortRunsWhereThatSavesWork) {
  LaneCompiler compiler(8);
  EXPECT_FALSE(compiler.compile(model_with_modes(true)->program, {true}).mode_variable);
  const auto instance = model_with_modes(false);
  const ir::Program& program = instance->program;
  const std::optional<ir::VarId> mode = compiler.compile(program, {true}).mode_variable;
  ASSERT_TRUE(mode);
  EXPECT_EQ(program.model[*mode].range.high - program.model[*mode].range.low, 5);
  for (const std::uint32_t cap : {10'000U, 123U})
    expect_agreement(program, compiler, {1, cap}, std::vector(program.monitors.size(), true), 300);
}

}  // namespace
}  // namespace assay::test
