#include <cmath>

#include "tests/support/program.h"

namespace assay::test {
namespace {

class Horizons : public Program {
 protected:
  Horizons() {
    scratch.write("bucket.req",
                  "tick 1 s; var level : int in [0, 120];\n"
                  "initial mode Run { every tick { if (level < 120) level += 1; } }");
    scratch.write("echo.req",
                  "tick 1 s; input ask : bool ~ bernoulli(0.2); var answer : bool;\n"
                  "initial mode Run { every tick { answer = last(ask, 3); } }\n"
                  "scenario echoes { condition ask; condition answer within 5 s; }\n"
                  "scenario soon { condition ask within 9 s; condition answer within 5 s; }");
    scratch.write("coin.prism",
                  "dtmc module m h : bool; [] !h -> 0.1 : (h'=true) + 0.9 : true; endmodule\n"
                  "rewards true : 1; endrewards");
  }

  Finished run(const std::string& arguments) const {
    return shell("assay check --seed 1 --confidence 0.9999 --json " + arguments);
  }
  Json check(const std::string& arguments) const { return run(arguments).json()["results"].at(0); }
};

TEST_F(Horizons, AWrittenBoundKeepsItsMeaningInEveryEngine) {
  struct Case {
    const char* property;
    double value;
    int last_step;
  };
  for (const Case& c : {Case{"G<=200 level <= 99", 0, 200},
                        {"F<=200 level == 100", 1, 200},
                        {"F[100,100] level == 100", 1, 100},
                        {"G>=100 level > 99", 1, 100},
                        {"G (level == 50 -> X level == 51)", 1, 51},
                        {"G level <= 50", 1, 50},
                        {"F level == 51", 0, 50},
                        {"G<=80 (level == 60 -> F level == 70)", 1, 80},
                        {"requirement r: level == 120 settles within 200 s;", 1, 200},
                        {"requirement r: eventually level >= 50 && level < 55 for 9 s;", 0, 59},
                        {"R=? [ max<=200 level ]", 120, 200},
                        {"R=? [ mean<=100 level ]", 50, 100},
                        {"R=? [ arrival<=200 level == 70 ]", 70, 200},
                        {"R=? [ final level ]", 50, 50}}) {
    for (const char* lanes : {"0", "4"}) {
      const Json result = check(std::string("bucket.req --horizon 50 --runs 8 --lanes ") + lanes +
                                " --property '" + c.property + "'");
      EXPECT_EQ(result["estimate"], c.value) << c.property;
      EXPECT_EQ(result["last_step"], c.last_step) << c.property;
    }
  }
}

TEST_F(Horizons, AResponseIsOwedPastTheHorizon) {
  const std::string response = "echo.req --property 'requirement r: whenever ask then answer within 5 s;' ";
  const Json results = run(response + "--horizon 0:5:20").json()["results"];
  ASSERT_EQ(results.size(), 5);
  for (const Json& result : results) EXPECT_EQ(result["estimate"], 1);
  EXPECT_THAT(shell("assay check " + response + "--horizon 20").out,
              AllOf(HasSubstr("r: steps 0 to 25 (25 s)"), HasSubstr("no bound at step 20")));
}

TEST_F(Horizons, TheDeadlineOfASequenceCoversAllItsSteps) {
  scratch.write("steps.req",
                "tick 1 s; initial mode Idle { to A when after(4 s); } mode A { to B when after(3 s); }\n"
                "mode B { to C when after(3 s); } mode C {}");
  const auto estimate = [&](const std::string& deadline) {
    return check("steps.req --horizon 5 --runs 1 --property 'requirement r: sequence A, B, C within " +
                 deadline + ";'")["estimate"];
  };
  EXPECT_EQ(estimate("6 s"), 1);
  EXPECT_EQ(estimate("5 s"), 0);
}

TEST_F(Horizons, OnlyTheOpenEndedWaitOfAScenarioIsCut) {
  expect_within(check("echo.req --name echoes --horizon 4"), 1 - std::pow(0.8, 4));
  expect_within(check("echo.req --name soon --horizon 4"), 1 - std::pow(0.8, 9));
}

TEST_F(Horizons, AGoalThatIsCutOffIsUndecidedAndNotInfinite) {
  for (const auto& [query, truth] : {std::pair{"echo.req --property 'R=? [ arrival ask ]'", 5.0},
                                     {"bucket.req --property 'R=? [ settling level == 120 ]'", 120},
                                     {"coin.prism --property 'R=? [ F h ]'", 10}}) {
    const Finished finished = run(std::string(query) + " --horizon 8");
    const Json result = finished.json()["results"][0];
    EXPECT_LE(result["lower"].get<double>(), truth) << query;
    EXPECT_EQ(result["upper"], "infinity");
    EXPECT_EQ(result["estimate"], nullptr);
    EXPECT_EQ(result["stopped_by"], "horizon");
    EXPECT_EQ(finished.status, 3);
  }
  EXPECT_EQ(check("echo.req --property 'R<=20 [ arrival ask ]' --horizon 8")["verdict"], "undecided");
  EXPECT_EQ(check("echo.req --property 'R>=2 [ arrival ask ]' --horizon 8")["verdict"], "holds");
}

TEST_F(Horizons, AQuantileBeyondTheHorizonHasNoEstimate) {
  for (const std::string property : {"P=? [ F h ]", "R=? [ F h ]"}) {
    const Json late = check("coin.prism --horizon 8 --runs 2000 --quantile 0.9 --property '" + property +
                            "'")["distribution"]["quantiles"][0];
    EXPECT_EQ(late["estimate"], nullptr);
    EXPECT_LE(late["lower"].get<double>(), 22);  // The first n with 0.9^n <= 0.1.
  }
}

TEST_F(Horizons, PrismRewardsKeepTheirBoundsAndTheirProofs) {
  EXPECT_EQ(check("coin.prism --property 'R=? [ C<=30 ]' --horizon 8 --runs 64")["estimate"], 30);
  EXPECT_EQ(check("coin.prism --property 'R=? [ F false ]' --horizon 1000")["lower"], "infinity");
}

TEST_F(Horizons, ATriggerCountsOnlyWhereItIsOwedAResponse) {
  EXPECT_EQ(check("bucket.req --horizon 50 --runs 8 --property 'G (level == 52 -> F[100,400] level > 0)'")
                ["triggered"],
            0);
  EXPECT_EQ(check("bucket.req --runs 8 --property 'G[10,20] (level == 5 -> false)'")["triggered"], 0);
}

TEST_F(Horizons, SimulateShowsTheStepsThatJudgeANamedProperty) {
  const Json run =
      shell("assay simulate bucket.req --horizon 50 --property 'G<=200 level <= 99' --json").json();
  EXPECT_EQ(run["results"][0]["verdict"], "violated");
  EXPECT_EQ(run["trace"].back()["step"], 100);
  const Json cut =
      shell("assay simulate bucket.req --horizon 50 --property 'R=? [ arrival level > 60 ]' --json").json();
  EXPECT_EQ(cut["results"][0]["verdict"], "undecided");
}

TEST_F(Horizons, NoBoundIsJudgedOnInputsThatNobodyRecorded) {
  scratch.write("in.csv", "step,ask\n1,true\n2,false\n3,false\n");
  const auto verdict = [&](const std::string& property) {
    const Json run =
        shell("assay simulate echo.req --inputs in.csv --json --property '" + property + "'").json();
    EXPECT_EQ(run["trace"].back()["step"], 3);
    return run["results"][0]["verdict"];
  };
  EXPECT_EQ(verdict("G[2,9] !ask"), "undecided");
  EXPECT_EQ(verdict("F G !ask"), "satisfied");
}

TEST_F(Horizons, WhatHasNoBoundLastsAsLongAsTheBoundsAroundIt) {
  for (const auto& [property, truth] :
       {std::pair{"F<=60 G level < 25", 0},
        {"F<=60 G level > 25", 1},
        {"G<=100 (level == 10 -> F level == 30)", 1},
        {"X X G level < 21", 1},
        {"requirement r: level < 25 settles within 60 s;", 0},
        {"requirement r: before 100 s, always level < 99;", 0},
        {"requirement r: before 100 s, always level < 100;", 1},
        {"requirement r: before 100 s, eventually level == 99;", 1},
        {"requirement r: before 100 s, eventually level == 100;", 0},
        {"requirement r: before 100 s, level < 99 settles within 5 s;", 0},
        {"requirement r: before 100 s, whenever level == 99 then level == 105 within 5 s;", 0},
        {"requirement r: before 100 s, whenever level == 99 then level == 104 within 5 s;", 1},
        {"requirement r: between 10 s and 100 s, always level < 99;", 0},
        {"requirement r: between level == 40 and 100 s, always level < 99;", 0},
        {"requirement r: after 30 s, always level < 30;", 0}}) {
    for (const char* lanes : {"0", "4"}) {
      const Json result = check(std::string("bucket.req --horizon 20 --runs 8 --lanes ") + lanes +
                                " --property '" + property + "'");
      EXPECT_EQ(result["estimate"], truth) << property;
    }
  }
  const Json scoped = check(
      "bucket.req --horizon 20 --runs 8 --property 'requirement r: before 100 s, always level == 70 -> "
      "true;'");
  EXPECT_EQ(scoped["last_step"], 100);
  EXPECT_EQ(scoped["triggered"], 8);
}

}  // namespace
}  // namespace assay::test
