#include <gmock/gmock.h>

#include <cmath>

#include "tests/support/checking.h"

namespace assay::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

struct Case {
  const char* property;
  double truth;
};

/// The parameter is the number of lanes: every engine has to give these meanings.
class Semantics : public testing::TestWithParam<unsigned> {
 protected:
  static smc::CheckRequest request(const std::string& model, const std::string& property) {
    smc::CheckRequest made = request_for(model, property);
    made.lanes = GetParam();
    return made;
  }

  static void expect(const smc::CheckRequest& asked, double truth) {
    SCOPED_TRACE(asked.input.property_file->text);
    const smc::QueryState query_state = check(asked);
    const stats::Estimate estimate = query_state.estimate();
    EXPECT_EQ(query_state.error, "");
    EXPECT_EQ(query_state.tally.statistics.counts.undecided, 0);
    EXPECT_LE(estimate.bounds.lower, truth);
    EXPECT_GE(estimate.bounds.upper, truth);
    if (std::isinf(truth)) return;
    EXPECT_NEAR(estimate.value, truth, 5 * estimate.standard_error + 1e-12);
  }

  static void expect(const std::string& model, std::initializer_list<Case> cases,
                     std::uint64_t runs = 20'000) {
    for (const auto& [property, truth] : cases) {
      smc::CheckRequest asked = request(model, property);
      asked.goal.precision.runs = runs;
      expect(asked, truth);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Lanes, Semantics, testing::Values(0, 32), testing::PrintToStringParamName());

TEST_P(Semantics, BoundsOnStepsCountFromTheFirstState) {
  // The first head comes at toss k with probability 2^-k, and shows for one step.
  expect(R"(dtmc module coin s : [0..2]; [toss] s=0 -> 0.5 : (s'=1) + 0.5 : true; [] s=1 -> (s'=2); endmodule
            rewards "states" s<2 : 1; endrewards rewards "tosses" [toss] true : 3; endrewards)",
         {{"P=? [ F<=0 s=1 ]", 0},
          {"P=? [ F<=2 s=1 ]", 0.75},
          {"P=? [ F<2 s=1 ]", 0.5},
          {"P=? [ F>=2 s=1 ]", 0.5},
          {"P=? [ F>2 s=1 ]", 0.25},
          {"P=? [ F=3 s=1 ]", 0.125},
          {"P=? [ F[2,3] s=1 ]", 0.375},
          {"P=? [ s=0 U>=3 s>0 ]", 0.25},
          {"P=? [ G<=2 s=0 ]", 0.25},
          {"P=? [ X s=1 ]", 0.5},
          {"P=? [ s=0 W<=1 s=2 ]", 0.5},
          {"P=? [ s=1 R s<2 ]", 1},
          {"P=? [ F \"deadlock\" ]", 1},
          {"R=? [ F s=1 ]", 2},
          {"R{\"tosses\"}=? [ F s=1 ]", 6},
          {"R{2}=? [ C<=2 ]", 4.5},
          {"R=? [ C<=3 ]", 2.5},
          {"R=? [ I=2 ]", 0.5}});
}

TEST_P(Semantics, BoundsOnTimeLookAtTheStateThatIsOccupied) {
  const double early = std::exp(-1.0);  // Still in the first state at time 0.5.
  const double late = std::exp(-2.0);
  expect(R"(ctmc module decay s : [0..2]; [go] s=0 -> 1.5 : (s'=1) + 0.5 : (s'=2); endmodule
            rewards "time" s=0 : 1; endrewards rewards "jumps" [go] true : 1; endrewards)",
         {{"P=? [ F<=0.5 s=1 ]", 0.75 * (1 - early)},
          {"P=? [ F[0.5,1] s=1 ]", 0.75 * (1 - late)},
          {"P=? [ s=0 U[0.5,1] s=1 ]", 0.75 * (early - late)},
          {"P=? [ s=0 U>=0.5 s=1 ]", 0.75 * early},
          {"P=? [ F=1 s=0 ]", late},
          {"P=? [ G<=1 s=0 ]", late},
          {"P=? [ X s=2 ]", 0.25},
          {"R=? [ F s>0 ]", 0.5},
          {"R=? [ C<=1 ]", (1 - late) / 2},
          {"R{\"jumps\"}=? [ C<=1 ]", 1 - late},
          {"R=? [ I=0.5 ]", early},
          {"R=? [ F s=1 ]", ir::infinity}});
}

TEST_P(Semantics, NestedOperatorsCountStepsFromWhereTheyStand) {
  // States 1 to 6 are fair tosses, and the last of them lasts for ever.
  expect(R"(dtmc module coin n : [0..6]; h : bool;
            [] n<6 -> 0.5 : (n'=n+1) & (h'=true) + 0.5 : (n'=n+1) & (h'=false); endmodule)",
         {{"P=? [ X X h ]", 0.5},
          {"P=? [ F G h ]", 0.5},
          {"P=? [ G (h => X h) ]", 7.0 / 64},              // Tails and then heads.
          {"P=? [ F<=5 (h & X h) ]", 1 - 21.0 / 64},       // Fibonacci's F(8) have no two heads in a row.
          {"P=? [ G[1,4] F<=2 h ]", 44.0 / 64},            // Tribonacci: no three tails in a row.
          {"P=? [ G (h => F=3 !h) ]", 0.5 * 0.75 * 0.75},  // Toss 6, and the pairs 1 and 4, 2 and 5.
          {"P=? [ X (h U (X n=4)) ]", 0.25},
          {"P=? [ (X h) <=> (F=2 h) ]", 0.5},
          {"P=? [ (X h) => (F=2 h) => (F=3 h) ]", 0.875},
          {"P=? [ G !(n>0 & mod(6, n)=0 & F=9 n<6) ]", 1}});
}

TEST_P(Semantics, ContinuousTimeNestsUnboundedOperatorsAndCombinesBoundedOnes) {
  // The first jump has rate 2 and leads to s=1 with probability 3/4. From there, both ways are as likely.
  expect(
      "ctmc module m s : [0..3]; [] s=0 -> 1.5 : (s'=1) + 0.5 : (s'=2); [] s=1 -> 1 : (s'=2) + 1 : (s'=3); "
      "endmodule",
      {{"P=? [ F (s=1 & X s=2) ]", 0.375},
       {"P=? [ G (s=1 => F s=3) ]", 0.625},
       {"P=? [ F G s=2 ]", 0.625},
       {"P=? [ (F<=1 s>0) & (G<=0.5 s=0) ]", std::exp(-1.0) - std::exp(-2.0)},
       {"P=? [ (G<=1 s=0) & (X X s=3) ]", 0.375 * std::exp(-2.0)}});
}

TEST_P(Semantics, WhatRecursInABsccDecidesNestedOperators) {
  // A run ends up among 1 and 2, among 3 and 4, or in 5.
  const std::string module = R"( module m s : [0..5];
      [] s=0 -> 0.2 : (s'=1) + 0.3 : (s'=3) + 0.5 : (s'=5);
      [] s=1 | s=2 -> 0.5 : (s'=1) + 0.5 : (s'=2);
      [] s=3 | s=4 -> (s'=7-s); endmodule)";
  for (const std::string type : {"dtmc", "ctmc"}) {
    expect(type + module,
           {{"P=? [ G F s=2 ]", 0.2},
            {"P=? [ F G s>=3 ]", 0.8},
            {"P=? [ F G s=3 ]", 0},
            {"P=? [ (G F s=1 | s=3) => (G F s=4) ]", 0.8},
            {"P=? [ G (s=1 | s=3 => F s=2) ]", 0.7},
            {"P=? [ X G (s=3 U s=4) ]", 0.3}},
           600);
  }
}

TEST_P(Semantics, AHorizonEndsOnlyWhatHasNoBound) {
  const std::string coin = "dtmc module m h : bool; [] true -> 0.5 : (h'=true) + 0.5 : (h'=false); endmodule";
  for (const auto& [property, truth] :
       {Case{"P=? [ F h ]", 0.875}, Case{"P=? [ F=9 h ]", 0.5}, Case{"P=? [ G F h ]", 0.5},
        Case{"P=? [ G (h => X !h) ]", 8.0 / 16}, Case{"P=? [ F<=5 h ]", 31.0 / 32}}) {
    smc::CheckRequest short_runs = request(coin, property);
    short_runs.horizons = {3};
    expect(short_runs, truth);
  }
}

TEST_P(Semantics, EveryCombinationOfCommandsIsEquallyLikely) {
  expect(R"(dtmc
            module a x : [0..3]; [] x=0 -> (x'=3); [go] x=0 -> (x'=1); [go] x=0 -> (x'=2); endmodule
            module b y : [0..2]; [go] y=0 -> (y'=1); [go] y=0 -> 0.5 : (y'=2) + 0.5 : true; endmodule)",
         {{"P=? [ X x=3 ]", 0.2}, {"P=? [ X x=1 & y=1 ]", 0.2}, {"P=? [ X x=2 & y=2 ]", 0.1}});
}

TEST_P(Semantics, SynchronisedRatesMultiply) {
  expect(R"(ctmc
            module a x : [0..2]; [] x=0 -> 4 : (x'=2); [go] x=0 -> 2 : (x'=1); endmodule
            module b y : [0..2]; [go] y=0 -> 1 : (y'=1); [go] y=0 -> 2 : (y'=2); endmodule)",
         {{"P=? [ X y=2 ]", 0.4}, {"P=? [ F<=0.1 x>0 ]", 1 - std::exp(-1.0)}});
}

TEST_P(Semantics, UpdatesReadTheOldState) {
  expect(R"(dtmc global g : [0..1];
            module a x : [0..2] init 1; [go] x=1 -> (x'=y); [] x=2 & g=0 -> (g'=1); endmodule
            module b y : [0..2] init 2; [go] true -> (y'=x); endmodule)",
         {{"P=? [ X x=2 & y=1 ]", 1}, {"P=? [ F=2 g=1 ]", 1}});
}

TEST_P(Semantics, SystemBlocksChangeWhoWaitsForWhom) {
  const std::string modules =
      "dtmc module a x : bool; [go] !x -> (x'=true); endmodule module b = a [x=y] endmodule ";
  expect(modules, {{"P=? [ X x & y ]", 1}});
  expect(modules + "system a ||| b endsystem", {{"P=? [ X x & !y ]", 0.5}});
  expect(modules + "system a / {go} || b endsystem", {{"P=? [ X x & y ]", 0}});
  expect(modules + "system a {go<-on} |[on]| b {go<-on} endsystem", {{"P=? [ X x & y ]", 1}});
}

TEST_P(Semantics, ARunCaughtInACycleIsDecided) {
  smc::CheckRequest caught = request(
      "dtmc module m s : [0..4]; [] s=0 -> 0.25 : (s'=1) + 0.75 : (s'=2); [] s>=2 -> 0.5 : (s'=2) + 0.5 : "
      "(s'=min(s+1, 4)); endmodule",
      "P=? [ F s=1 ]");
  caught.goal.precision.runs = 500;
  const smc::QueryState query_state = check(caught);
  EXPECT_EQ(query_state.tally.statistics.counts.undecided, 0);
  EXPECT_NEAR(query_state.estimate().value, 0.25, 0.1);
}

TEST_P(Semantics, ARunThatCouldStillEscapeIsUndecidedAtTheCap) {
  smc::CheckRequest slow = request(
      "dtmc module m s : [0..2]; [] s<2 -> 1e-13 : (s'=2) + 1-1e-13 : (s'=1-s); endmodule", "P=? [ F s=2 ]");
  slow.goal.precision.runs = 20;
  slow.rules.max_steps = 5000;
  const smc::QueryState query_state = check(slow);
  EXPECT_EQ(query_state.tally.statistics.counts.undecided, 20);
  EXPECT_EQ(query_state.tally.steps, 20 * 5000);
  EXPECT_EQ(query_state.estimate().bounds.upper, 1);
}

TEST_P(Semantics, AnErrorNamesItsCommandStateAndRun) {
  const auto error_in = [](const std::string& command) {
    return error_of(
        request("dtmc module m x : [0..3]; [] x<2 -> (x'=x+1);\n[] x=2 -> " + command + "; endmodule",
                "P=? [ F x=3 ]"));
  };
  const auto is_located =
      AllOf(HasSubstr("m.prism:2:"), HasSubstr("run 0 of seed 1, after 2 steps"), HasSubstr("x=2"));
  EXPECT_THAT(error_in("(x'=x+2)"), AllOf(is_located, HasSubstr("range")));
  EXPECT_THAT(error_in("(x'=x*2000000000)"), AllOf(is_located, HasSubstr("overflow")));
  EXPECT_THAT(error_in("x/4 : (x'=3) + 0.4 : true"), AllOf(is_located, HasSubstr("0.9")));
  EXPECT_THAT(error_in("x : (x'=3) + 1-x : true"), AllOf(is_located, HasSubstr("-1")));
  EXPECT_THAT(error_in("(x'=mod(1, x-2))"), AllOf(is_located, HasSubstr("mod")));
  EXPECT_EQ(error_in("1 : (x'=3) + 0 : (x'=x+9)"), "");
  EXPECT_EQ(error_in("(x'=x=2 | mod(1, x-2)=0 ? 3 : mod(1, x-2))"), "");
}

}  // namespace
}  // namespace assay::test
