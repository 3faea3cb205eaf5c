// Tiny models on which true bounds are easy to give, and close ones are not.

#include "tests/kernel/numeric/solving.h"

namespace assay::test {
namespace {

numeric::Solution solved(const std::string& model, const std::string& property) {
  return solve_all(model, property, {.max_work = 1e8}).at(0);
}

TEST(HardCases, ASmallChanceOfStayingForAWhileIsNotLostInASubtraction) {
  const std::string model = "dtmc module m s : [0..1]; [] s=0 -> 0.5 : (s'=1) + 0.5 : true; endmodule";
  EXPECT_TRUE(encloses(solved(model, "P=? [ G<=70 s=0 ]"), {0x1p-70}));
}

TEST(HardCases, ASmallChanceOfStayingForEverIsNotLostInASubtraction) {
  const std::string model =
      "dtmc module m s : [0..2]; [] s=0 -> 1e-15 : (s'=2) + 0.999999999999999 : (s'=1); endmodule";
  EXPECT_TRUE(encloses(solved(model, "P=? [ G s!=1 ]"), {Rational("1/1000000000000000")}));
}

TEST(HardCases, AGoalThatASchedulerCanAvoidHasTheChanceZeroInAnyTime) {
  const std::string model =
      "ma module m s : [0..3]; [] s=0 -> (s'=1); [] s=0 -> (s'=2); <> s=1 -> 1 : (s'=3); endmodule";
  EXPECT_TRUE(encloses(solved(model, "Pmin=? [ F<=1 s=3 ]"), {0}));
}

// In the first parts of the state space, the goal is out of reach and the frontier is many steps away.
TEST(HardCases, APartWithoutTheGoalGivesNoLowerBound) {
  const std::string model = "ctmc module m x : [0..9000]; [] x<9000 -> 1000 : (x'=x+1); endmodule";
  // Of a Poisson variable with the whole mean m, P(N >= m) = 1/2 + P(N = m) / 3 + O(m^-1.5) (Ramanujan).
  const double expected =
      0.5 + std::exp(9000 * std::log(9000.0) - 9000 - std::lgamma(9001.0)) / 3;  // NOLINT(*-mt-unsafe)
  const numeric::Solution solution = solve_all(model, "P=? [ F<=9 x=9000 ]").at(0);
  EXPECT_NEAR(solution.bounds.lower, expected, 1e-6);
  EXPECT_NEAR(solution.bounds.upper, expected, 1e-6);
}

TEST(HardCases, TheLongRunOfASlowProcessIsOptimised) {
  const std::string model =
      "mdp module m s : [0..1]; [] s=0 -> 1e-9 : (s'=1) + 1-1e-9 : true; [] s=0 -> 2e-9 : (s'=1) + 1-2e-9 : "
      "true; "
      "[] s=1 -> 1e-9 : (s'=0) + 1-1e-9 : true; endmodule";
  // The bias is about 1e9, and its rounding error limits the precision.
  EXPECT_TRUE(encloses(solve_all(model, "Smax=? [ s=1 ]", {.relative = 1e-4}).at(0), {Rational(2, 3)}, 1e-4));
}

TEST(HardCases, AClearlyBestChoiceCostsNoPrecisionInALongLoop) {
  const std::string model =
      "mdp module m s : [0..2]; [] s=0 -> 1e-12 : (s'=2) + 1-1e-12 : (s'=1); [] s=0 -> 0.5 : (s'=2) + 0.5 : "
      "(s'=1); "
      "[] s=1 -> (s'=0); endmodule";
  EXPECT_TRUE(encloses(solved(model, "Tmax=? [ F s=2 ]"), {2e12 - 1}));
}

}  // namespace
}  // namespace assay::test
