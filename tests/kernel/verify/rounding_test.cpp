// Proofs are about floating point. Each expected verdict follows from IEEE 754, for the reason given.

#include <gmock/gmock.h>

#include "kernel/support/diagnostic.h"
#include "tests/support/verifying.h"

namespace assay::test {
namespace {

using logic::Arithmetic;
using verify::EngineKind;
using verify::VerificationVerdict;

struct Claim {
  const char* why;
  std::string declarations, statements, property;

  verify::VerificationResult decide(const VerifySettings& settings) const {
    return verified(ticking("tick 100 ms;" + declarations, statements), property, settings);
  }
};

const std::string unit = "input u : double in [0, 1]; var y : double;";

TEST(Rounding, OrdinaryControlCodeIsProved) {
  const std::vector<Claim> claims{
      {"0.9 + 0.1 rounds to 1, and rounding is monotonic", unit, "y = 0.9 * y + 0.1 * u;",
       "G (y >= 0 && y <= 1)"},
      {"a step towards u stops short of it", unit, "y += 0.1 * (u - y);", "G (y >= 0 && y <= 1)"},
      {"one expression rounds one way", unit, "y = u / 3;", "G y == u / 3"},
      {"a sum commutes", unit + "input v : double in [0, 1];", "y = u + v;", "G y == v + u"},
      {"a mean is between its ends", unit + "input v : double in [0, 1];", "y = (u + v) / 2;",
       "G (y >= min(u, v) && y <= max(u, v))"},
      {"1 is a float", "input u : double ~ normal(0, 2); var y : float;", "y = sat(y + u, -1, 1);",
       "G abs(y) <= 1"},
      {"y stays small, so its errors do", "input u : double in [-10, 10]; var y : float;",
       "y += sat(u - y, -0.5, 0.5);", "G abs(y - last(y)) <= 0.5001"},
      {"no state of the loop overflows",
       "input r : double in [0, 1]; var i : double; var x : double; var c : double;",
       "let e = r - x; i = sat(i + 0.1 * e, -5, 5); c = sat(2 * e + i, -10, 10); x += 0.05 * (c - x);",
       "G abs(c) <= 10"},
      {"a square of a share is no more than it", unit, "y = u * u;", "G y <= u"},
      {"its maximum is 0.5", "input u : double in [-2, 2]; var y : double;", "y = u / (1 + u * u);",
       "G abs(y) <= 1"},
      {"the sine rises from 0.479", "input u : double in [0.5, 1]; var y : double = 1;", "y = sin(u);",
       "G y >= 0.4"},
      {"exp(10) is finite", "input u : double in [0, 10]; var y : double;", "y = exp(u) / (1 + exp(u));",
       "G y <= 1"},
      {"the spacing at 1e17 is 16", "input u : double in [1, 2]; var y : double;", "y = (u + 1e17) - 1e17;",
       "G y == 0"},
      {"y is a multiple of 2^-50, which only Z3's floating point sees",
       "input u : double in [1, 2]; var y : double;", "y = (u + 4) - 4;", "G (y + 2) - 2 == y"},
  };
  for (const Claim& claim : claims) {
    const verify::VerificationResult outcome = claim.decide({EngineKind::Induction});
    EXPECT_EQ(outcome.verdict, VerificationVerdict::Holds) << claim.why << ": " << outcome.reason();
    EXPECT_FALSE(outcome.used_exact_reals);
  }
}

TEST(Rounding, AThermostatWithAFlowIsProved) {
  // A tick cools the room by at most 0.01 * 32 and warms it by at most 0.5.
  const std::string room = R"(tick 1 s; input outside : double in [-10, 15]; var T : double = 20;
    initial mode Off { flow { T' = -0.01 * (T - outside); } to On when T <= 19; }
    mode On { flow { T' = -0.01 * (T - outside) + 0.5; } to Off when T >= 21; })";
  EXPECT_EQ(verified(room, "G (T >= 18 && T <= 22)").verdict, VerificationVerdict::Holds);
  EXPECT_EQ(verified(room, "G T <= 21.2").verdict, VerificationVerdict::Violated);
}

TEST(Rounding, AStableLinearPlantCannotOverflow) {
  const std::string head =
      "tick 10 ms; input u : double in [-1, 1]; var x : double; var v : double; var out : double;";
  const auto verdict = [&](const std::string& code) {
    return verified(head + "initial mode M {" + code + "}", "G abs(out) <= 1").verdict;
  };
  EXPECT_EQ(verdict("every tick { out = sat(u - x, -1, 1); } flow { x' = v; v' = out - 0.2 * v - x; }"),
            VerificationVerdict::Holds);
  // The poles of z^2 - 1.56 z + p have the size sqrt(p).
  const auto filter = [](const std::string& p) {
    return "every tick { let y = u + 1.56 * x - " + p + " * v; v = x; x = y; out = sat(y, -1, 1); }";
  };
  EXPECT_EQ(verdict(filter("0.64")), VerificationVerdict::Holds);
  EXPECT_EQ(verdict(filter("4")), VerificationVerdict::Unknown);
  // Nor does a sum, which stops growing where its terms are rounded away.
  EXPECT_EQ(verdict("every tick { out = sat(u - x - v, -1, 1); v += out * dt; x += v * dt; }"),
            VerificationVerdict::Holds);
}

TEST(Rounding, AFlowThatZ3CannotFollowIsNamed) {
  const std::string car =
      "tick 100 ms; input u : double in [0, 1]; var v : double in [-1, 99]; var lamp : bool;"
      "initial mode M { every tick { lamp = u > 0.5; } flow { v' = u - 0.002 * v * v; } }";
  EXPECT_THAT(verified(car, "G (lamp -> u > 0.5)").reason(), testing::HasSubstr("`substeps`"));
  EXPECT_EQ(verified(car, "G v < 5").verdict, VerificationVerdict::Violated);
}

TEST(Rounding, WhatOnlyExactRealsHaveIsRefutedUnlessTheyAreAskedFor) {
  const std::vector<Claim> claims{
      {"ten times 0.1 is 0.9999999999999999", "var t : double in [0, 2];", "t = min(t + 0.1, 2);",
       "F<=10 t >= 1"},
      {"a float cannot hold most doubles", "input u : double in [0, 1]; var y : float;", "y = u;",
       "G y == u"},
      {"a sum forgets small terms", unit, "y = (u + 1) - 1;", "G y == u"},
      {"half of the least double is 0", unit, "y = u / 2;", "G (u == 0 || y > 0)"},
      {"one over a subnormal overflows", "input u : double in [-1, 1]; var y : double;",
       "if (u != 0) y = 1 / u;", "G !fault"},
      {"exp(710) overflows", "input u : double in [0, 1000]; var y : double;", "y = exp(u);", "G !fault"},
      {"a float ends at 3.4e38", "input u : double in [0, 1e39]; var y : float;", "y = u;", "G !fault"},
      {"halving ends at 0 after 1075 steps", "var y : double = 1;", "y = y / 2;", "G y > 0"},
  };
  for (const Claim& claim : claims) {
    for (const EngineKind engine : {EngineKind::Auto, EngineKind::Induction})
      EXPECT_EQ(claim.decide({engine}).verdict, VerificationVerdict::Violated) << claim.why;
    const verify::VerificationResult exact = claim.decide({.arithmetic = Arithmetic::Real});
    EXPECT_EQ(exact.verdict, VerificationVerdict::Holds) << claim.why;
    EXPECT_TRUE(exact.used_exact_reals);
  }
}

TEST(Rounding, WhatIsNeitherProvedNorRefutedSaysThatExactRealsWouldDo) {
  // The sum drifts by less than 1e-15 a step, but no induction over a few steps can know that it ends.
  const Claim claim{"",
                    "input u : double in [0, 1]; var a : double in [0, 10] = 10; var b : double in [0, 11];",
                    "if (a >= 1) { a -= u; b += u; }", "G abs(a + b - 10) <= 1e-3"};
  const verify::VerificationResult outcome = claim.decide({});
  EXPECT_EQ(outcome.verdict, VerificationVerdict::Unknown);
  EXPECT_THAT(outcome.reason(), testing::HasSubstr("it holds with exact reals"));
  EXPECT_THROW(claim.decide({.engine = EngineKind::Explicit, .arithmetic = Arithmetic::Real}), InputError);
}

TEST(Rounding, AnInputMayBeAnyDoubleInItsRange) {
  // Near 0, -100 + 200 * share is a multiple of 2^-46, and 1e-20 / 3 is none.
  const Claim claim{"", "input u : double in [-100, 100]; var y : double;", "y = 3 * u;",
                    "G (y < 1e-20 || y > 2e-20)"};
  EXPECT_EQ(steps_of(claim.decide({})), 1);
}

TEST(Rounding, RunsFindWhatIsTooDeepForZ3) {
  const Claim claim{"", unit, "if (u > 0.5) y += 1;", "G y < 700"};
  EXPECT_EQ(steps_of(claim.decide({})), 700);
  EXPECT_EQ(claim.decide({.depth = 20}).verdict, VerificationVerdict::Unknown);
}

TEST(Slicing, AnInputThatNothingRelevantReadsLeavesTheExplicitEngineIn) {
  const Claim noisy{
      "",
      "input noise : double ~ normal(0, 1); input wide : int in [0, 1000000000]; input go : bool;"
      "var mean : double; var seen : int; var n : int in [0, 3];",
      "mean += 0.1 * (noise - mean); seen = wide; if (noise > 0) seen = uniform_int(0, 9);"
      "if (go) n = (n + 1) % 4;",
      "G n < 3"};
  const verify::VerificationResult finite = noisy.decide({});
  EXPECT_EQ(finite.engine, EngineKind::Explicit);
  EXPECT_EQ(steps_of(finite), 3);
  Claim live = noisy;
  live.property = "G F n == 3";
  EXPECT_TRUE(live.decide({}).witness->loop_start);
  EXPECT_EQ(live.decide({.assumptions = {"G F go"}}).verdict, VerificationVerdict::Holds);
  Claim risky = noisy;
  risky.statements += "assert noise < 9;";
  risky.property = "G n < 4";
  EXPECT_EQ(risky.decide({}).unknown_reason, verify::UnknownReason::Fault);
}

}  // namespace
}  // namespace assay::test
