#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <random>
#include <valarray>

#include "kernel/ir/effects.h"
#include "tests/support/engines.h"
#include "tests/support/requirements.h"

namespace assay::test {
namespace {

std::string with_flow(const std::string& variables, const std::string& equations) {
  return fmt::format("tick 1 s; {} initial mode Run {{ flow {{ {} }} }}", variables, equations);
}

bool may_refine(const std::string& model) {
  const auto instance = instance_of(requirements_request(model, "G<=1 x > 0"));
  const ir::Model& lowered = instance->program.model;
  bool has_loop = false;
  for_each_reachable_statement(lowered, lowered[lowered.script().step].body,
                               [&](const ir::Statement& statement) {
                                 has_loop = has_loop || std::holds_alternative<ir::While>(statement.node);
                               });
  return has_loop;
}

TEST(LinearFlows, AreExactButForRounding) {
  struct Case {
    const char *why, *variables, *equations;
    double (*solution)(double);
  };
  const std::vector<Case> cases{
      {"a lag", "var x : double = 1;", "x' = (5 - x) / 0.7;",
       [](double t) { return 5 - 4 * std::exp(-t / 0.7); }},
      {"a stiff lag behind a slow one", "var u : double = 1; var x : double;", "u' = -u; x' = 801 * (u - x);",
       [](double t) { return 801.0 / 800 * (std::exp(-t) - std::exp(-801 * t)); }},
      {"sixteen turns in a tick", "var x : double = 1; var v : double;", "x' = v; v' = -10000 * x;",
       [](double t) { return std::cos(100 * t); }},
      {"the same in absurd units", "var x : double = 1; var v : double;", "x' = 1e30 * v; v' = -1e-26 * x;",
       [](double t) { return std::cos(100 * t); }},
      {"a repeated eigenvalue", "var u : double = 1; var x : double;", "u' = -2 * u; x' = u - x - x;",
       [](double t) { return t * std::exp(-2 * t); }},
      {"an array", "var a : double[6]; var x : double;",
       "a[0]' = 1; for i in 1..5 { a[i]' = a[i - 1]; } x' = a[5];",
       [](double t) { return std::pow(t, 7) / 5040; }},
      {"an input that is no constant", "var x : double; var u : double = 3;", "x' = u * u - 3 * x;",
       [](double t) { return -3 * std::expm1(-3 * t); }},
      {"growth", "var x : double = 1;", "x' = 20 * x;", [](double t) { return std::exp(20 * t); }},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.why);
    const std::string model = with_flow(c.variables, c.equations);
    EXPECT_FALSE(may_refine(model));
    const std::vector<double> values = values_of("x", model, 5);
    ASSERT_EQ(values.size(), 6);
    for (int t = 0; t <= 5; ++t) EXPECT_NEAR(values[t], c.solution(t), 1e-10 * std::abs(c.solution(t))) << t;
  }
}

TEST(LinearFlows, DecayWithinTheirRanges) {
  for (int rate = 3; rate < 1000; rate += 37) {
    const std::string model =
        with_flow("var u : double in [0, 1] = 1; var x : double in [0, 1]; var y : double in [0, 1];",
                  fmt::format("u' = -{0} * u; x' = {0} * (u - x); y' = {0} * (1 - y);", rate));
    EXPECT_EQ(values_of("x", model, 1).size(), 2) << rate;
    EXPECT_EQ(fault_of(model), "") << rate;
  }
}

TEST(LinearFlows, PassTheEndOfARangeByNoRoundingError) {
  const auto survives = [](const std::string& tick, const std::string& variables,
                           const std::string& equations) {
    const std::string model =
        fmt::format("tick {}; {} initial mode M {{ flow {{ {} }} }}", tick, variables, equations);
    return values_of("x", model, 1000).size() == 1001;
  };
  EXPECT_TRUE(survives("1 h", "var x : double in [0, 100] = 100;", "x' = -x / (1 h);"));
  const std::string shares = "var u : double in [0, 1] = 1; var x : double in [0, 1];";
  EXPECT_TRUE(survives("100 ms", shares, "u' = -27.8 * u; x' = 27.8 * u;"));
  EXPECT_FALSE(survives("100 ms", shares, "u' = -27.8 * u; x' = 27.8000001 * u;"));
}

TEST(LinearFlows, LeaveAVariableAtRestWhereItIs) {
  const std::string model = with_flow("var u : double = 3; var x : double = 1; var y : double in [0, 1];",
                                      "x' = -x; y' = 0.3 - u / 10;");
  EXPECT_THAT(values_of("y", model, 2), testing::ElementsAre(0, 0, 0));
}

TEST(LinearFlows, TakeTheMatrixOfTheActiveModes) {
  const std::string model = R"(tick 1 s; var u : double = 1; var x : double;
    initial mode Driven {
      flow { x' = u - 2 * x; }
      initial mode Held { to Fading; }
      mode Fading { flow { u' = -3 * u; } to Coasting; }
    }
    mode Coasting { flow { x' = -x; } to Parked; }
    mode Parked { })";
  const double held = -std::expm1(-2) / 2;
  const double fading = held * std::exp(-2) + std::exp(-2) - std::exp(-3);
  EXPECT_THAT(values_of("x", model, 4),
              testing::Pointwise(testing::DoubleNear(1e-14),
                                 {0.0, held, fading, fading * std::exp(-1), fading * std::exp(-1)}));
  EXPECT_FALSE(may_refine(model));
}

/// The equations x[i]' = b[i] + sum of a[i][j] x[j] + c[i] f(x[p[i]], x[q[i]]), where f is u v, sin(u + v) or
/// max(u, v). Some variables start from rest.
class RandomFlow {
 public:
  using State = std::valarray<long double>;

  explicit RandomFlow(std::uint32_t seed) : random_(seed) {
    const double rate = std::pow(10, number() - 0.8);
    const double nonlinearity = rate * std::pow(10, 1.5 * number() - 1.5);
    for (std::size_t i = 0; i < size; ++i) {
      start_[i] = below(3) == 0 ? 0 : number();
      Equation& equation = equations_.emplace_back();
      for (double& coefficient : equation.a) coefficient = below(2) == 0 ? 0 : rate * number();
      equation.b = below(2) == 0 ? 0 : rate * number();
      equation.c = below(2) == 0 ? 0 : nonlinearity * number();
      equation.p = below(size);
      equation.q = below(size);
      equation.function = below(functions.size());
    }
  }

  std::string text() const {
    std::string variables;
    std::string flow;
    for (std::size_t i = 0; i < size; ++i) {
      const auto& [a, b, c, p, q, function] = equations_[i];
      variables += fmt::format("var x{} : double = {}; ", i, static_cast<double>(start_[i]));
      flow += fmt::format("x{}' = {}", i, b);
      for (std::size_t j = 0; j < size; ++j)
        flow += a.at(j) == 0 ? "" : fmt::format(" + {} * x{}", a.at(j), j);
      flow += c == 0
                  ? "; "
                  : fmt::format(" + {} * {}; ", c, fmt::format(fmt::runtime(functions.at(function)), p, q));
    }
    return with_flow(variables, flow);
  }

  /// Returns x0 after one tick, and the distance that it has moved, by the midpoint rule in very small steps.
  std::pair<double, double> reference() const {
    constexpr int steps = 5000;
    State x = start_;
    long double distance = 0;
    for (int step = 0; step < steps; ++step) {
      const State change = slopes_at(x + slopes_at(x) * (0.5L / steps)) * (1.0L / steps);
      distance += std::abs(change[0]);
      x += change;
    }
    return {x[0], distance};
  }

 private:
  static constexpr std::size_t size = 4;
  static constexpr std::array functions{"(x{} * x{})", "sin(x{} + x{})", "max(x{}, x{})"};
  struct Equation {
    std::array<double, size> a;
    double b, c;
    std::size_t p, q, function;
  };

  std::size_t below(std::size_t limit) { return random_() % limit; }
  double number() { return (static_cast<double>(below(2001)) - 1000) / 1000; }

  State slopes_at(const State& x) const {
    State slopes(size);
    for (std::size_t i = 0; i < size; ++i) {
      const auto& [a, b, c, p, q, function] = equations_[i];
      const std::array values{x[p] * x[q], std::sin(x[p] + x[q]), std::max(x[p], x[q])};
      slopes[i] = b + c * values.at(function);
      for (std::size_t j = 0; j < size; ++j) slopes[i] += a.at(j) * x[j];
    }
    return slopes;
  }

  std::mt19937 random_;
  State start_ = State(size);
  std::vector<Equation> equations_;
};

TEST(SemilinearFlows, AreAsAccurateAsPromised) {
  constexpr std::uint32_t flows = 200;
  std::uint32_t above_the_usual_error = 0;
  for (std::uint32_t seed = 0; seed < flows; ++seed) {
    const RandomFlow flow(seed);
    const auto [exact, distance] = flow.reference();
    const double error = std::abs(values_of("x0", flow.text(), 1).at(1) - exact);
    EXPECT_LE(error, 1e-4 * distance) << flow.text();
    above_the_usual_error += error > 2e-6 * distance ? 1 : 0;
  }
  EXPECT_LE(above_the_usual_error, flows / 50);
}

TEST(SemilinearFlows, FollowAForcingThroughItsInflections) {
  for (const double w : {0.2, 0.5, 0.9}) {
    SCOPED_TRACE(w);
    const std::string equations = fmt::format("x' = y; y' = cos({} * time) - 0.1 * y;", w);
    const std::vector<double> values =
        values_of("x", with_flow("var x : double; var y : double;", equations), 60);
    const auto exact = [&](double t) {
      return (0.1 * std::sin(w * t) / w - std::cos(w * t) + std::exp(-0.1 * t)) / (0.01 + w * w);
    };
    // In all, x moves by less than 60 / w.
    for (int t = 0; t <= 60; ++t) EXPECT_NEAR(values.at(t), exact(t), 1e-6 * t / w) << t;
  }
}

TEST(SemilinearFlows, SeeAPulseBetweenTwoTurningPoints) {
  // u is t (t - 0.5) (t - 1), which is 0 at every stage. It is above 0.04 between two roots of a cubic.
  const std::string variables =
      "var u : double; var v : double = 0.5; var w : double = -3; var x : double; var y : double;";
  const auto x_after = [&](const std::string& slope) {
    return values_of("x",
                     with_flow(variables, "u' = v; v' = w; w' = 6; y' = 1 - y / 10; x' = " + slope + ";"), 1)
        .at(1);
  };
  EXPECT_NEAR(x_after("840 * u * u"), 1, 1e-5);
  EXPECT_NEAR(x_after("u > 0.04 ? 1 : 0"), 0.31444479 - 0.11930432, 1e-6);
}

TEST(SemilinearFlows, HaveTheSameBitsInEveryEngine) {
  for (std::uint32_t seed = 0; seed < 6; ++seed) {
    std::string model = RandomFlow(seed).text();
    // The disturbance makes the lanes differ, so that only some of them refine a step.
    model.insert(model.rfind('}'), "every 2 s { x1 = normal(0, 1); x2 = bernoulli(0.01) ? 1e200 : x2; }");
    const auto instance = instance_of(requirements_request(model, "R=? [ mean<=6 x0 ]"));
    LaneCompiler compiler = compiler_for(seed);
    expect_agreement(instance->program, compiler, {seed}, {true}, 70);
  }
}

}  // namespace
}  // namespace assay::test
