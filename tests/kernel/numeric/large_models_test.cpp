// Models that are too large for the rational oracle, but whose values have closed forms.

#include <fmt/format.h>

#include "tests/kernel/numeric/solving.h"

namespace assay::test {
namespace {

using numeric::Exploration;
using numeric::Solution;

Rational power(const Rational& base, unsigned exponent) {
  Rational result = 1;
  for (; exponent > 0; --exponent) result *= base;
  return result;
}

TEST(LargeModels, AFairWalkHasTheValuesOfTheGamblersRuin) {
  const auto solutions = solve_all(
      "dtmc module m x : [0..20000] init 3; [] x>0 & x<20000 -> 0.5 : (x'=x+1) + 0.5 : (x'=x-1); endmodule",
      "P=? [ F x=20000 ]; T=? [ F x=0 | x=20000 ]; S=? [ x=0 ]");
  EXPECT_TRUE(encloses(solutions[0], {Rational(3, 20'000)}));
  EXPECT_TRUE(encloses(solutions[1], {3 * 19'997}));
  EXPECT_TRUE(encloses(solutions[2], {Rational(19'997, 20'000)}));
}

// Both arms are equally hard to climb, so only the first step from the middle matters. Iteration would take
// about 2^100 sweeps.
TEST(LargeModels, AChainThatAlmostNeverEndsIsSolved) {
  const std::string arms =
      "[] x!=0 & x>-100 & x<100 -> 0.5 : (x'=x>0 ? x+1 : x-1) + 0.5 : (x'=0); [] x=0 -> 0.7 : (x'=1) + 0.3 : "
      "(x'=-1);";
  const std::string chain = "dtmc module m x : [-100..100] init 0; " + arms + " endmodule";
  const auto solutions = solve_all(chain, "P=? [ F x=100 ]; T=? [ F x=100 | x=-100 ]");
  EXPECT_TRUE(encloses(solutions[0], {Rational(7, 10)}));
  EXPECT_TRUE(encloses(solutions[1], {3 * power(2, 99) - 2}));
}

// Each side is a tree with 2,048 leaves, which makes the chain wide, so the first attempt at elimination is
// skipped. A later one must follow, because iteration would take about 1e9 sweeps to mix the sides.
TEST(LargeModels, TheLongRunOfAWideAndStiffChainIsSolved) {
  const auto solutions = solve_all(R"(dtmc
module m
  side : [0..1]; node : [1..4095];
  [] node<2048 -> 0.5 : (node'=2*node) + 0.5 : (node'=2*node+1);
  [] node>=2048 -> (1+2*side)/1073741824 : (node'=1) & (side'=1-side) + 1-(1+2*side)/1073741824 : (node'=1);
endmodule)",
                                   "S=? [ side=0 ]");
  EXPECT_TRUE(encloses(solutions[0], {Rational(3, 4)}));
}

TEST(LargeModels, AChoiceInASlowWalkIsOptimised) {
  // Each step up succeeds with 0.5 or 0.501, as the scheduler chooses.
  const auto solutions = solve_all(
      "mdp module m x : [0..1000] init 1; [] x>0 & x<1000 -> 0.5 : (x'=x+1) + 0.5 : (x'=x-1); "
      "[] x>0 & x<1000 -> 0.501 : (x'=x+1) + 0.499 : (x'=x-1); endmodule",
      "Pmin=? [ F x=1000 ]; Pmax=? [ F x=1000 ]");
  const Rational odds(499, 501);
  EXPECT_TRUE(encloses(solutions[0], {Rational(1, 1000)}));
  EXPECT_TRUE(encloses(solutions[1], {(1 - odds) / (1 - power(odds, 1000))}));
}

TEST(LargeModels, AQueueHasItsGeometricDistributionFarIntoTheTail) {
  const auto solutions =
      solve_all("ctmc module m n : [0..300]; [] n<300 -> 1 : (n'=n+1); [] n>0 -> 2 : (n'=n-1); endmodule",
                "S=? [ n=0 ]; S=? [ n=300 ]");
  const Rational empty = 1 / (2 - 1 / power(2, 300));
  EXPECT_TRUE(encloses(solutions[0], {empty}));
  EXPECT_TRUE(encloses(solutions[1], {empty / power(2, 300)}));
}

TEST(LargeModels, AnInfiniteModelIsSolvedFromItsNearestStates) {
  const std::string walks =
      "dtmc module m x : int; y : int; [] true -> 0.1 : (x'=x+1) + 0.4 : (x'=x-1) + 0.5 : (y'=y+1); "
      "endmodule";
  const Solution bounded = solve_all(walks, "P=? [ F<=200 y>=100 ]").at(0);
  mpz_class middle;
  mpz_bin_uiui(middle.get_mpz_t(), 200, 100);
  EXPECT_TRUE(encloses(bounded, {(1 + middle / power(2, 200)) / 2}));
  EXPECT_EQ(bounded.exploration, Exploration::BreadthFirst);

  const Solution unbounded = solve_all(walks, "P=? [ x>-5 U x=5 ]").at(0);
  EXPECT_TRUE(encloses(unbounded, {1 / (1 + power(4, 5))}));
  EXPECT_NE(unbounded.exploration, Exploration::Complete);
}

// A run must make 60 steps, and a rare slip leads to a tree that no breadth-first search gets through. A
// scheduler may also stay where it is, or move between two places for ever.
TEST(LargeModels, GuidedRunsFindADeepGoal) {
  const std::string model =
      "mdp module m depth : [0..60]; side : bool; lost : bool; junk : int;\n"
      "[] junk=0 & !lost & depth<60 & side -> 0.99 : (depth'=depth+1) + 0.009999999999 : (lost'=true) + "
      "1e-12 : (junk'=1);\n"
      "[] junk=0 & !lost -> (side'=!side);\n"
      "[] junk>0 -> 0.25 : (junk'=mod(2*junk, 100000007)) + 0.25 : (junk'=mod(2*junk+1, 100000007)) + "
      "0.25 : (junk'=mod(3*junk, 100000007)) + 0.25 : (lost'=true);\nendmodule";
  const auto solutions =
      solve_all(model, "Pmax=? [ !lost U depth=60 ]; Pmin=? [ G (depth<60 | junk>0) ]", {.relative = 1e-4});
  EXPECT_EQ(solutions[0].exploration, Exploration::Guided);
  for (const Solution& solution : solutions) ASSERT_TRUE(solution.is_final) << solution.obstacle;
  // The slips add less than 1e-10, which the bounds must allow for, since they cannot have been explored.
  EXPECT_TRUE(encloses(solutions[0], {power(Rational(99, 100), 60)}, 1e-4));
  EXPECT_TRUE(encloses(solutions[1], {1 - power(Rational(99, 100), 60)}, 1e-4));
}

TEST(LargeModels, WhatDoesNotFitInTheMemoryIsNotClaimed) {
  const Solution solution =
      solve_all("dtmc module m x : int; y : int; [] true -> 0.5 : (x'=x+1) + 0.5 : (y'=y+1); endmodule",
                "S=? [ x>y ]", {.memory = 1U << 23U})
          .at(0);
  EXPECT_FALSE(solution.is_final);
  EXPECT_EQ(solution.obstacle, "its states do not fit in the memory");
  EXPECT_EQ(solution.bounds, (numeric::Bounds{0, 1}));
}

// The models are large enough for threads to share both the exploration and the sweeps.
TEST(LargeModels, ThreadsChangeNoBit) {
  std::string modules =
      "module m0 x0 : [0..5]; [] x0<5 -> 0.4 : (x0'=x0+1) + 0.6 : (x0'=0); [] x0=5 -> 1 : (x0'=0); "
      "endmodule\n";
  for (int i = 1; i < 6; ++i) modules += fmt::format("module m{0} = m0 [ x0=x{0} ] endmodule\n", i);
  modules += "rewards x0>x1 : x2; endrewards";
  const std::array<std::pair<const char*, const char*>, 2> cases{
      {{"ctmc ",
        "P=? [ x1<2 U x0=2 ]; P=? [ F<=1 x0+x1>5 ]; R=? [ F x0+x1+x2>1 ]; R=? [ C<=1 ]; S=? [ x0=x1 ]"},
       {"mdp ",
        "Pmin=? [ x1<3 U x0=2 ]; Pmax=? [ F<=12 x0+x1>5 ]; Rmin=? [ F x0+x1+x2>3 ]; Pmax=? [ G F x0=5 ]"}}};
  for (const auto& [type, properties] : cases) {
    const auto alone = solve_all(type + modules, properties, {.relative = 1e-2});
    const auto together = solve_all(type + modules, properties, {.relative = 1e-2, .threads = 3});
    for (std::size_t i = 0; i < alone.size(); ++i) {
      EXPECT_TRUE(alone[i].is_final) << type << i << alone[i].obstacle;
      EXPECT_EQ(alone[i].bounds, together[i].bounds) << type << i;
      EXPECT_EQ(alone[i].states, together[i].states) << type << i;
    }
  }
}

}  // namespace
}  // namespace assay::test
