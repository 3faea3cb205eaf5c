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
