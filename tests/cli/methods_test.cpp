#include <algorithm>
#include <cmath>

#include "tests/support/program.h"

namespace assay::test {
namespace {

/// What needs a pilot: rare events, schedulers and the long run.
class Methods : public Program {
 protected:
  Json check(const std::string& arguments) const {
    return results_of("assay check --seed 1 --confidence 0.9999 --effort 0.05 " + arguments).at(0);
  }
};

/// Of examples/tandem.prism, by iterating its jump chain.
double chance_of_overflow(std::size_t places) {
  std::vector chance(places + 1, std::vector<double>(places + 1));
  for (std::vector<double>& row : chance) row.back() = 1;
  for (int sweep = 0; sweep < 2000; ++sweep) {
    for (std::size_t a = 0; a <= places; ++a) {
      for (std::size_t b = 1; b < places; ++b) {
        // A move that is disabled stays put, which changes no probability.
        chance[a][b] = (3 * chance[std::min(a + 1, places)][b] +
                        2 * (a > 0 ? chance[a - 1][b + 1] : chance[a][b]) + 6 * chance[a][b - 1]) /
                       11;
      }
    }
  }
  return chance[0][1];
}

TEST_F(Methods, AnOverflowNearOneInABillionTakesFarFewerStepsThanPlainRuns) {
  const double truth = chance_of_overflow(14);
  const Json rare = check("tandem.prism tandem.props --name overflow --rare");
  expect_within(rare, truth);
  EXPECT_EQ(rare["guarantee"], "approximate");
  EXPECT_LE(rare["sound"]["lower"], truth);
  EXPECT_LT(rare["upper"].get<double>() / rare["lower"].get<double>(), 1.1 / 0.9 + 1e-9);
  const double plain_runs = std::pow(1.96 / 0.1, 2) / truth;  // Each has at least one step.
  EXPECT_LT(1000 * rare["steps"].get<double>(), plain_runs);
}

TEST_F(Methods, ARareThresholdEndsUnderATimeLimitAloneAndOnlyLeans) {
  scratch.write("ladder.prism",
                "dtmc module m x : [-1..8] init 0; [] x >= 0 & x < 8 -> 0.1 : (x' = x + 1) + 0.9 : (x' = "
                "-1); endmodule");
  const Finished finished = shell(
      "assay check ladder.prism --property 'P<1e-7 [ F x = 8 ]' --rare --time-limit 1m --seed 1 --effort "
      "0.05 --json");
  const Json result = finished.json()["results"][0];
  EXPECT_EQ(result["status"], "complete");
  EXPECT_EQ(result["verdict"], "undecided");
  EXPECT_EQ(result["leaning"], "holds");
  EXPECT_EQ(finished.status, 3);
}

TEST_F(Methods, TheUserMayNameTheImportance) {
  const Json rare = check("tandem.prism tandem.props --name overflow --importance 'first / 2 + second'");
  EXPECT_EQ(rare["tuning"]["importance"], "given");
  expect_within(rare, chance_of_overflow(14));
  EXPECT_THAT(refusal_of("assay check tandem.prism tandem.props --importance secnod"),
              HasSubstr("did you mean 'second'?"));
}

TEST_F(Methods, AFewVeryUnlikelyStepsAreBiased) {
  scratch.write("pair.prism", "ctmc module m down : [0..2]; [] down<2 -> 1e-6 : (down'=down+1); endmodule");
  const Json rare = check("pair.prism --property 'P=? [ F<=10 down=2 ]' --rare");
  EXPECT_EQ(rare["method"], "failure-biasing");
  expect_within(rare, 1e-5 * 1e-5 / 2);
  const Json turned = check("pair.prism --property 'P=? [ G<=10 down<2 ]' --rare");
  expect_within(turned["complement"], 1e-5 * 1e-5 / 2);
}

TEST_F(Methods, SplittingFollowsContinuousState) {
  scratch.write("drift.req",
                "tick 1 s; var x : double = 0; input e : double ~ normal(0, 1);\n"
                "initial mode Only { every 1 s { x = x + e; } }");
  const Json rare = check("drift.req --property 'F[25,25] x > 28' --rare --epsilon 0.3");
  EXPECT_EQ(rare["method"], "splitting");
  expect_within(rare, std::erfc(28 / std::sqrt(2 * 25.0)) / 2);
}

TEST_F(Methods, PlainRunsThatSeeNothingSuggestRareAndACommonEventStaysSound) {
  EXPECT_THAT(shell("assay check tandem.prism tandem.props --name overflow --seed 1").err,
              HasSubstr("--rare"));
  EXPECT_EQ(check("queue.prism queue.props --const N=5 --rare")["guarantee"], "sound");
}

TEST_F(Methods, AnOptimumIsBoundedFromOneSide) {
  const Json most = check(R"(rover.prism --property 'Pmax=? [ F<=4 "across" ]')");
  EXPECT_EQ(most["guarantee"], "one-sided");
  EXPECT_EQ(most["upper"], 1);
  expect_within(most["attained"], std::pow(0.9, 4));
  const Json least = check(R"(rover.prism --property 'Pmin=? [ F<=4 "across" ]')");
  EXPECT_EQ(least["lower"], 0);
  expect_within(least["attained"], std::pow(0.5, 4));
  expect_within(check("rover.prism --property 'Smax=? [ stuck ]' --epsilon 0.05"), 1 - std::pow(0.9, 4));
  EXPECT_THAT(refusal_of(R"(assay check rover.prism --property 'P=? [ F "across" ]')"), HasSubstr("Pmax"));
}

TEST_F(Methods, AClaimAboutAllSchedulersIsRefutedOrStaysUndecided) {
  const std::string claim = "assay check rover.prism --seed 1 --effort 0.05 --property ";
  EXPECT_EQ(shell(claim + R"('P>=0.9 [ F "across" ]')").status, 1);
  const Finished open = shell(claim + R"('P>=0.5 [ F "across" ]')");
  EXPECT_EQ(open.status, 3);
  EXPECT_THAT(open.err, HasSubstr("cannot rule out a better one"));
}

TEST_F(Methods, TheSchedulerThatWasFoundIsReplayed) {
  const std::string query = R"(rover.prism --property 'Pmax=? [ F "across" ]')";
  const Json found = check(query + " --out r.h5");
  EXPECT_EQ(found["estimate"], 1);
  const std::string scheduler = " --scheduler " + found["scheduler"].dump();
  const Json trace = shell("assay simulate --seed 1 --run 7 --json " + query + scheduler).json()["trace"];
  EXPECT_THAT(trace.dump(), AllOf(HasSubstr("creep"), Not(HasSubstr("hurry"))));
  EXPECT_EQ(shell("assay simulate r.h5 --run 7 --json").json()["trace"], trace);
  EXPECT_EQ(check(query + scheduler)["steps"], found["steps"]);
}

TEST_F(Methods, FreeInputsAreASchedulersToChoose) {
  scratch.write(
      "push.req",
      "tick 1 s; var x : int in [0, 99] = 0; input push : bool; input luck : bool ~ bernoulli(0.5);\n"
      "initial mode Only { every 1 s { if (push && luck) { x = x + 1; } } }");
  expect_within(check("push.req --horizon 4 --property 'P=? [ F x == 4 ]'"), std::pow(0.25, 4));
  expect_within(check("push.req --horizon 4 --property 'Pmax=? [ F x == 4 ]'")["attained"], std::pow(0.5, 4));
  EXPECT_EQ(check("push.req --horizon 4 --property 'Rmin=? [ final x ]'")["estimate"], 0);
}

TEST_F(Methods, TheLongRunIsApproximate) {
  const Json full = check(R"(queue.prism --const N=3 --property 'S=? [ "full" ]' --epsilon 0.002)");
  EXPECT_EQ(full["guarantee"], "approximate");
  EXPECT_EQ(full["method"], "batch-means");
  expect_within(full, std::pow(0.8, 3) * (1 - 0.8) / (1 - std::pow(0.8, 4)));
}

TEST_F(Methods, TheLongRunWeighsClosedClassesAndWarnsOfThem) {
  scratch.write("fork.prism",
                "dtmc module m s : [0..3]; [] s=0 -> 0.25 : (s'=1) + 0.75 : (s'=3); [] s=1 -> (s'=2); "
                "[pay] s=2 -> (s'=1); endmodule rewards [pay] true : 8; endrewards");
  const Json mean = check("fork.prism --property 'R=? [ S ]' --epsilon 0.1");
  expect_within(mean, 0.25 * 4);
  EXPECT_THAT(mean["warnings"].dump(), HasSubstr("several closed classes"));
}

TEST_F(Methods, LongRunsThatAllAgreeLeaveRoomForOthers) {
  scratch.write("fork.prism",
                "dtmc module m s : [0..2]; [] s=0 -> 1e-5 : (s'=1) + 1-1e-5 : (s'=2); endmodule");
  expect_within(check("fork.prism --property 'S=? [ s=1 ]'"), 1e-5);
  EXPECT_EQ(shell("assay check fork.prism --seed 1 --method sample --property 'S<=1e-6 [ s=1 ]'").status, 3);
}

TEST_F(Methods, PlainRunsTooAimAtTheRarerSide) {
  scratch.write("fork.prism", "dtmc module m s : [0..2]; [] s=0 -> 0.98 : (s'=1) + 0.02 : (s'=2); endmodule");
  const Json likely = check("fork.prism --property 'P=? [ F s=1 ]' --rare");
  expect_within(likely, 0.98);
  expect_within(likely["complement"], 0.02);
  EXPECT_LT(likely["upper"].get<double>() - likely["lower"].get<double>(), 0.005);
}

TEST_F(Methods, RanksAndInterruptionsChangeNoBit) {
  for (const std::string query : {"tandem.prism tandem.props --rare --epsilon 0.05",
                                  R"(rover.prism --property 'Pmax=? [ F<=6 "across" ]' --epsilon 0.01)"}) {
    const std::string command = "assay check --seed 1 --effort 0.2 " + query;
    const Json alone = results_of(command + " --threads 1");
    EXPECT_EQ(results_of("ranks 3 " + command + " --force --out r.h5"), alone);
    shell(command + " --force --out s.h5 --time-limit 0.2s");
    EXPECT_EQ(results_of("assay resume s.h5"), alone);
  }
}

}  // namespace
}  // namespace assay::test
