#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "tests/support/engines.h"
#include "tests/support/requirements.h"

namespace assay::test {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

std::string flowing(const std::string& variables, const std::string& equations,
                    const std::string& substeps = "") {
  return fmt::format("tick 100 ms; {} initial mode Run {{ flow {} {{ {} }} }}", variables, substeps,
                     equations);
}

struct Solved {
  const char* why;
  std::string variables, equations;
  double (*solution)(double);  // For x.
  double tolerance;
};

// `k` has no range, so nothing is known of these before they run.
const std::vector<Solved> solved{
    {"a step multiplies by nearly 1", "var x : double = 1; var k : double = 27.8;", "x' = -k * x;",
     [](double t) { return std::exp(-27.8 * t); }, 1e-7},
    {"the same, at a small scale", "var y : double = 1e-20; var x : double = 1; var k : double = 27.8;",
     "y' = -k * y; x' = -k * y * 1e20;", [](double t) { return std::exp(-27.8 * t); }, 1e-7},
    {"the same, far from zero", "var x : double = 1e6 + 1; var k : double = 27.8;", "x' = -k * (x - 1e6);",
     [](double t) { return 1e6 + std::exp(-27.8 * t); }, 1e-6},
    {"the same, where the whole move is 1e-9 of the size", "var x : double = 1e9; var k : double = 27.8;",
     "x' = -k * (x - 1000000001);", [](double t) { return 1e9 + 1 - std::exp(-27.8 * t); }, 1e-5},
    {"a step is unstable, far from zero", "var x : double = 101325; var k : double = 30;",
     "x' = -k * (x - 101325.0001);", [](double t) { return 101325.0001 - 1e-4 * std::exp(-30 * t); }, 1e-9},
    {"a constant rate", "var x : double = 1;", "x' = -7 * x;", [](double t) { return std::exp(-7 * t); },
     1e-7},
    {"stiff", "var x : double;", "x' = 20000 * (time - x) + 1;", [](double t) { return t; }, 1e-7},
    {"a fast oscillator", "var x : double = 1; var v : double;", "x' = v; v' = -10000 * x;",
     [](double t) { return std::cos(100 * t); }, 2e-5},
    {"a damped one that comes to rest off zero", "var x : double; var v : double;",
     "x' = v; v' = 3600 * (0.7 - x) - 120 * v;",
     [](double t) { return 0.7 - 0.7 * (1 + 60 * t) * std::exp(-60 * t); }, 1e-7},
    {"forcing that is the same at each stage", "var x : double;", "x' = cos(40 * pi * time);",
     [](double t) { return std::sin(40 * pi * t) / (40 * pi); }, 1e-7},
    {"the same, by a clock of its own", "var x : double; var t : double;",
     "t' = 1; x' = pow(sin(20 * pi * t), 2);", [](double t) { return t / 2; }, 1e-7},
    {"a pulse between stages", "var x : double;", "x' = time > 0.11 && time < 0.111 ? 1000 : 0;",
     [](double t) { return t > 0.111 ? 1.0 : 0.0; }, 1e-6},
    {"one made with abs", "var x : double;", "x' = abs(time - 0.117) < 0.0005 ? 1000 : 0;",
     [](double t) { return t > 0.118 ? 1.0 : 0.0; }, 1e-6},
    {"one in a table", "var x : double;", "x' = lookup(time, [0.11, 0.111, 0.112], [0, 1000, 0]);",
     [](double t) { return t > 0.112 ? 1.0 : 0.0; }, 1e-6},
    {"one made of two limiters", "var x : double;",
     "x' = 200 * (sat(1000 * (time - 0.13), 0, 1) - sat(1000 * (time - 0.135), 0, 1));",
     [](double t) { return t > 0.14 ? 1.0 : 0.0; }, 1e-5},
    {"one made of three ramps", "var x : double;",
     "x' = 1e4 * (abs(time - 0.11) - 2 * abs(time - 0.12) + abs(time - 0.13));",
     [](double t) { return t > 0.14 ? 2.0 : 0.0; }, 1e-5},
    // h is 1e-4 - (t - 0.125)^2, which is positive for 20 ms between two stages.
    {"one at the top of a curve", "var h : double = -0.015525; var v : double = 0.25; var x : double;",
     "h' = v; v' = -2; x' = h > 0 ? 50 : 0;", [](double t) { return t > 0.14 ? 1.0 : 0.0; }, 1e-6},
    {"the same, by a limiter", "var h : double = -0.015525; var v : double = 0.25; var x : double;",
     "h' = v; v' = -2; x' = 7.5e5 * max(h, 0);", [](double t) { return t > 0.14 ? 1.0 : 0.0; }, 1e-5},
    {"the same, by a table", "var h : double = -0.015525; var v : double = 0.25; var x : double;",
     "h' = v; v' = -2; x' = lookup(h, [-9, 0, 1], [0, 0, 7.5e5]);",
     [](double t) { return t > 0.14 ? 1.0 : 0.0; }, 1e-5},
    {"the same, by rounding", "var h : double = -0.015525; var v : double = 0.25; var x : double;",
     "h' = v; v' = -2; x' = 50 * ceil(h / 10);", [](double t) { return t > 0.14 ? 1.0 : 0.0; }, 1e-6},
    {"the same, of a curved switching function", "var x : double;",
     "x' = time * (0.25 - time) > 0.015525 ? 50 : 0;", [](double t) { return t > 0.14 ? 1.0 : 0.0; }, 1e-6},
    {"a curve that stays just short of a switch",
     "var h : double = -0.015626; var v : double = 0.25; var x : double;",
     "h' = v; v' = -2; x' = h > 0 ? 50 : 0;", [](double) { return 0.0; }, 0},
    {"it comes to rest on two kinks", "var x : double = 1; var y : double;",
     "x' = -30 * max(x - y, 0) - 9 * min(x - y, 0) + 0.3; y' = 30 * max(x - y, 0) + 0.3;",
     [](double t) { return 0.5 + 0.3 * t + std::exp(-60 * t) / 2; }, 1e-6},
    {"a Gaussian", "var x : double;", "x' = 1 + 1e4 * exp(-pow((time - 0.117) * 1e4, 2));",
     [](double t) { return t + (t > 0.12 ? std::sqrt(pi) : 0); }, 1e-6},
    {"the same, as a power", "var x : double;", "x' = 1 + 1e4 * pow(2, -pow((time - 0.117) * 1e4, 2));",
     [](double t) { return t + (t > 0.12 ? std::sqrt(pi / std::numbers::ln2) : 0); }, 1e-6},
    {"a transient beside a slow term", "var x : double;", "x' = 1 + 1e6 * time * exp(-1000 * time);",
     [](double t) { return t + (t > 0 ? 1 : 0); }, 1e-6},
    {"a pulse of two sigmoids", "var x : double;",
     "x' = 1 + 100 * (1 / (1 + exp(300 * (0.12 - time))) - 1 / (1 + exp(300 * (0.13 - time))));",
     [](double t) {
       return t + std::log((1 + std::exp(300 * (t - 0.12))) / (1 + std::exp(300 * (t - 0.13)))) / 3;
     },
     1e-5},
    {"a Lorentzian", "var x : double;", "x' = 1 + 1e6 / (1 + pow(1e6 * (time - 0.117), 2));",
     [](double t) { return t + std::atan(1e6 * (t - 0.117)) + std::atan(0.117e6); }, 1e-5},
    {"a cubic switching function", "var x : double;",
     "x' = time * (time - 0.05) * (time - 0.1) > 1e-5 ? 1 : 0;",
     [](double t) { return t > 0 ? 0.0438391237 + std::max(t - 0.1018913327, 0.0) : 0; }, 1e-7},
    {"a chain of integrators with a short cut",
     "var a : double; var b : double; var c : double; var d : double; var x : double;",
     "a' = 10; b' = 10 * a; c' = 10 * b; d' = 10 * c; x' = 10 * d + 0.01 * a;",
     [](double t) { return std::pow(10 * t, 5) / 120 + 0.05 * t * t; }, 1e-4},
    {"four lags from rest", "var a : double; var b : double; var c : double; var x : double;",
     "a' = 10 - 0.4 * a; b' = 10 * a - 0.4 * b; c' = 10 * b - 0.4 * c; x' = 10 * c - 0.4 * x;",
     [](double t) {
       const double z = 0.4 * t;
       return (1 - std::exp(-z) * (1 + z + z * z / 2 + z * z * z / 6)) / std::pow(0.04, 4);
     },
     1e-2},
    {"a tank that runs dry at the end of a tick", "var x : double = 1;", "x' = -10 * sqrt(max(x, 0));",
     [](double t) { return std::pow(std::max(1 - 5 * t, 0.0), 2); }, 1e-5},
    {"a square wave", "var x : double;", "x' = floor(time * 200) % 2;", [](double t) { return t / 2; }, 1e-6},
    {"a jump at the end of a tick", "var x : double;", "x' = time >= 0.5 ? 1 : 0;",
     [](double t) { return std::max(t - 0.5, 0.0); }, 1e-8},
    {"a kink there", "var x : double;", "x' = max(time - 0.3, 0);",
     [](double t) { return std::pow(std::max(t - 0.3, 0.0), 2) / 2; }, 1e-8},
    {"a limiter", "var x : double = 1.5;", "x' = -sat(40 * x, -2, 2);",
     [](double t) { return t < 0.725 ? 1.5 - 2 * t : 0.05 * std::exp(-40 * (t - 0.725)); }, 1e-6},
    {"a stop", "var x : double = 0.73;", "x' = x > 0 ? -1 : 0;",
     [](double t) { return std::max(0.73 - t, 0.0); }, 1e-8},
    {"a sliding mode", "var x : double = 1.73;", "x' = x > 0 ? -1 : 1;",
     [](double t) { return std::max(1.73 - t, 0.0); }, 2e-4},
    {"the mean of what slides", "var y : double; var x : double;", "y' = y > 0 ? -1 : 3; x' = y > 0 ? 4 : 0;",
     [](double t) { return 3 * t; }, 1e-3},
    {"a slow approach to a switch", "var y : double = 100; var x : double;",
     "y' = 1e-7; x' = y > 100 + 1.5e-8 ? 1 : 0;", [](double t) { return std::max(t - 0.15, 0.0); }, 1e-5},
    {"a tank that runs dry", "var x : double = 1;", "x' = x > 0 ? -3 * sqrt(x) : 0;",
     [](double t) { return std::pow(std::max(1 - 1.5 * t, 0.0), 2); }, 1e-5},
    {"a long step would leave the domain", "var x : double = 9;", "x' = -60 * x * log(x);",
     [](double t) { return std::pow(9, std::exp(-60 * t)); }, 1e-6},
    {"it starts from rest", "var x : double;", "x' = 7 * pow(time, 6);",
     [](double t) { return std::pow(t, 7); }, 1e-4},
    {"slow lags start from rest, and drive a nonlinear equation",
     "var u : double; var v : double; var w : double; var x : double;",
     "u' = 0.6 * (1 - u); v' = 0.6 * (u - v); x' = 0.6 * (v - x); w' = x - w * w;",
     [](double t) { return 1 - std::exp(-0.6 * t) * (1 + 0.6 * t + 0.18 * t * t); }, 1e-6},
    {"a quick lag drives a nonlinear equation", "var u : double; var x : double = 1;",
     "u' = 2.5 * (1 - u); x' = -u * x * x;",
     [](double t) { return 1 / (1 + t + std::expm1(-2.5 * t) / 2.5); }, 1e-7},
    {"a pulse in time beside such a lag", "var u : double; var x : double;",
     "u' = 2.5 * (1 - u); x' = time > 0.11 && time < 0.111 ? 1000 : u * u * 0;",
     [](double t) { return t > 0.111 ? 1.0 : 0.0; }, 1e-6},
    {"the slope is only rounding error", "var x : double;", "x' = pow(sin(time), 2) + pow(cos(time), 2) - 1;",
     [](double) { return 0.0; }, 1e-14},
};

TEST(Flows, FollowTheirClosedFormSolutions) {
  constexpr std::uint32_t ticks = 20;
  for (const Solved& c : solved) {
    SCOPED_TRACE(c.why);
    const std::vector<double> values = values_of("x", flowing(c.variables, c.equations), ticks);
    ASSERT_EQ(values.size(), ticks + 1);
    double worst = 0;
    for (std::uint32_t tick = 0; tick <= ticks; ++tick)
      worst = std::max(worst, std::abs(values[tick] - c.solution(tick / 10.0)));
    EXPECT_LE(worst, c.tolerance);
  }
}

// x integrates a finite difference of decays with nearly equal rates, so its first derivatives vanish at time
// 0.
TEST(Flows, AreAccurateRelativeToWhatIsLeftWhenTermsCancel) {
  const std::vector<std::vector<int>> differences{{1, -1}, {1, -2, 1}, {1, -3, 3, -1}, {1, -4, 6, -4, 1}};
  for (const std::vector<int>& weights : differences) {
    std::string variables = "var x : double;";
    std::string equations;
    std::string sum = "0";
    long double exact = 0;
    for (std::size_t k = 0; k < weights.size(); ++k) {
      const double rate = 1 - static_cast<double>(k) / 8;
      variables += fmt::format(" var d{} : double = 1;", k);
      equations += fmt::format("d{0}' = -{1} * d{0}; ", k, rate);
      sum += fmt::format(" + {} * d{}", weights[k], k);
      exact -= weights[k] * std::expm1(-0.1L * rate) / rate;
    }
    SCOPED_TRACE(sum);
    const double x = values_of("x", flowing(variables, fmt::format("{}x' = {};", equations, sum)), 1).back();
    EXPECT_NEAR(x / static_cast<double>(exact), 1, 1e-4);
  }
}

TEST(Flows, AreAccurateWhereverASmallTermHasAKink) {
  for (const double bend : {0.003, 0.1, 5.0}) {
    for (int percent = 1; percent < 100; percent += 3) {
      const double at = percent / 1000.0;
      const std::string equations = fmt::format("x' = 1 + {} * max(time - {}, 0);", bend, at);
      EXPECT_NEAR(values_of("x", flowing("var x : double;", equations), 1).at(1),
                  0.1 + bend * std::pow(0.1 - at, 2) / 2, 2e-7)
          << equations;
    }
  }
}

TEST(Flows, SeeAPolynomialBetweenItsRoots) {
  for (const char* clock : {"time", "t"}) {
    const std::string equations =
        fmt::format("t' = 1; x' = 8.4e9 * pow({0} * ({0} - 0.05) * ({0} - 0.1), 2);", clock);
    EXPECT_NEAR(values_of("x", flowing("var x : double; var t : double;", equations), 1).at(1), 1, 1e-5)
        << clock;
  }
}

TEST(Flows, AreAccurateAtTheEndOfALongChainFromRest) {
  constexpr double t = 0.08;
  const std::string model =
      "tick 80 ms; var a : double; var b : double; var c : double; var x : double;"
      "initial mode Run { flow { a' = 1 - a; b' = a - b; c' = b - c + 0.04; x' = c - x; } }";
  // These are the step responses of four equal lags, and of two.
  const double exact =
      1 - std::exp(-t) * (1 + t + t * t / 2 + t * t * t / 6) + 0.04 * (1 - std::exp(-t) * (1 + t));
  EXPECT_NEAR(values_of("x", model, 1).at(1), exact, 1e-5 * exact);
}

TEST(Flows, HaveTheSameBitsInEveryEngine) {
  for (std::uint32_t seed = 0; seed < solved.size(); ++seed) {
    SCOPED_TRACE(solved[seed].why);
    // Lanes start at different ticks, so that only some of them refine a step.
    const std::string model = fmt::format(
        "tick 100 ms; input go : bool; {} initial mode Wait {{ to Run when go; }} mode Run {{ flow {{ {} }} "
        "}}",
        solved[seed].variables, solved[seed].equations);
    const auto instance = instance_of(requirements_request(model, "R=? [ mean<=3 x ]"));
    LaneCompiler compiler = compiler_for(seed);
    expect_agreement(instance->program, compiler, {seed}, {true}, 6);
  }
}

TEST(Flows, KeepTheBitsOfStepsThatAreAccurate) {
  for (const char* equations : {"x' = -x;", "x' = -x * x / 4;", "x' = v; v' = -0.25 * sin(x) - 0.1 * v;",
                                "x' = sin(1.8 * time) + 1.5;"}) {
    const std::string variables = "var x : double = 1; var v : double;";
    EXPECT_EQ(values_of("x", flowing(variables, equations), 50),
              values_of("x", flowing(variables, equations, "substeps 1"), 50))
        << equations;
  }
}

TEST(Flows, SubstepsCountWhileAllActiveFlowsGiveThem) {
  const std::vector<double> values = values_of("x", R"(tick 1 s; var x : double = 1; var k : double = 2;
      initial mode Coarse { flow substeps 1 { x' = -k * x; } to Fine; } mode Fine { flow { x' = -k * x; } })",
                                               2);
  EXPECT_NEAR(values.at(1), 1 - 2 + 2 - 8.0 / 6 + 16.0 / 24, 1e-15);
  EXPECT_NEAR(values.at(2), values.at(1) * std::exp(-2), 1e-7);
}

TEST(Flows, WhatCannotBeIntegratedIsAFault) {
  const auto fault = [](const std::string& equations) {
    return fault_of(flowing("var x : double = 1;", equations));
  };
  EXPECT_THAT(fault("x' = -1e9 * (x - time);"), HasSubstr("too stiff"));
  EXPECT_THAT(fault("x' = -sqrt(x) - 1;"), HasSubstr("NaN"));
  EXPECT_THAT(fault("x' = 1 / (0.2371 - time);"), HasSubstr("cannot be integrated"));
  EXPECT_THAT(fault("x' = 1 + 1e-8 / pow(time - 0.027, 2);"), HasSubstr("cannot be integrated"));
  // The solution 1 / (1 - 3 t) ends in tick 4.
  EXPECT_EQ(values_of("x", flowing("var x : double = 1;", "x' = 3 * x * x;"), 10).size(), 5);
  // And 1 / (1 - 10 t) just as tick 1 does.
  EXPECT_EQ(values_of("x", flowing("var x : double = 1;", "x' = 10 * x * x;"), 10).size(), 2);
}

TEST(Flows, AModelSaysWhetherItMayRefineThem) {
  const auto refines = [](const std::string& equations, const std::string& substeps = "") {
    const std::string variables = "var x : double = 1; var v : double; input u : double in [0, 1];";
    return instance_of(requirements_request(flowing(variables, equations, substeps), "G<=1 x > 0"))
        ->program.model.script()
        .has_adaptive_integration;
  };
  EXPECT_FALSE(refines("x' = u - u * x;"));
  EXPECT_FALSE(refines("x' = 1000 * v; v' = -x / 1000 + 1;"));  // It turns by 0.1 rad in a tick.
  EXPECT_TRUE(refines("x' = v; v' = -x + time;"));              // From rest, one step would be off by 1e-3.
  EXPECT_FALSE(refines("x' = -50 * x * x;", "substeps 2"));
  EXPECT_TRUE(refines("x' = -2 * u * x;"));
  EXPECT_TRUE(refines("x' = -x * x;"));
}

}  // namespace
}  // namespace assay::test
