#include <cmath>
#include <regex>

#include "tests/support/program.h"

namespace assay::test {
namespace {

class CheckRequirements : public Program {
 protected:
  CheckRequirements() {
    scratch.write("lamp.req", R"(tick 100 ms;
input spark : bool ~ bernoulli(0.1);
var lit : bool;
var heat : int in [0, 50];
const STEP : int = 0;
initial mode Run { every tick { lit = lit || spark; if (lit) heat += STEP; } }
property lights = F lit;
requirement cools: whenever heat > 99 then !lit within 1 s;
)");
  }

  /// Runs the first command that a message offers for seeing a run.
  Finished follow_advice(const std::string& message) const {
    std::smatch found;
    EXPECT_TRUE(std::regex_search(message, found, std::regex("to see run \\d+: (.*)"))) << message;
    return shell(found[1]);
  }
};

TEST_F(CheckRequirements, HorizonsShareTheirRunsAndMakeATable) {
  const std::string command = "assay check lamp.req --name lights --seed 1 --confidence 0.9999 --horizon ";
  const Json results = results_of(command + "0:5:20");
  ASSERT_EQ(results.size(), 5);
  for (std::size_t i = 0; i < results.size(); ++i) {
    EXPECT_EQ(results[i]["horizon"], 5 * i);
    expect_within(results[i], 1 - std::pow(0.9, 5 * i));
  }
  Json alone = results_of(command + "1s")[0];
  alone["row"] = 2;
  EXPECT_EQ(alone, results[2]);
  EXPECT_THAT(shell(command + "0:500ms:2s").out, AllOf(HasSubstr("lights"), HasSubstr("1.5 s")));
}

TEST_F(CheckRequirements, AViolationComesWithTheCommandThatShowsIt) {
  for (const std::string options : {"--name lights", "--name lights --out r.h5", "--property 'G !lit'",
                                    "--property 'requirement dark: never lit' --name cools"}) {
    const Finished checked = shell("assay check lamp.req --horizon 5 " + options);
    EXPECT_EQ(checked.status, 0);
    EXPECT_THAT(follow_advice(checked.err).out, HasSubstr(": violated after")) << options;
  }
}

TEST_F(CheckRequirements, SoDoesAFaultWhichEndsWithStatusOneUnlessItWasAskedAbout) {
  const std::string command = "assay check lamp.req --const STEP=20 --horizon 30 ";
  const Finished checked = shell(command + "--name cools");
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.err, AllOf(HasSubstr("lamp.req:6:"), HasSubstr("faulted")));
  const Finished replayed = follow_advice(checked.err);
  EXPECT_EQ(replayed.status, 1);
  EXPECT_THAT(replayed.err, HasSubstr("lamp.req:6:"));
  expect_within(results_of(command + "--seed 1 --confidence 0.9999 --property 'F fault'")[0],
                1 - std::pow(0.9, 28));
}

TEST_F(CheckRequirements, AFaultCountsUpToTheHorizonEvenAfterTheVerdict) {
  scratch.write("up.req", "var n : int in [0, 3]; initial mode M { every tick { n += 1; } }");
  const Finished checked = shell("assay check up.req --property 'F n == 1' --horizon 3:5 --runs 9 --json");
  EXPECT_EQ(checked.status, 1);
  const Json results = checked.json()["results"];
  for (const Json& result : results) {
    EXPECT_EQ(result["successes"], 9);
    EXPECT_EQ(result["faults"], result["horizon"] >= 4 ? 9 : 0);
  }
  EXPECT_EQ(follow_advice(checked.err).status, 1);
}

TEST_F(CheckRequirements, ARangeProvesNothingOfARunThatLeavesIt) {
  scratch.write("up.req", "var n : int in [0, 3]; initial mode M { every tick { n += 1; } }");
  for (const std::string property : {"G<=9 n <= 3", "F<=9 n > 3", "G (n > 3 -> X n == 0)"}) {
    const Finished checked = shell("assay check up.req --runs 9 --json --property '" + property + "'");
    EXPECT_EQ(checked.json()["results"][0]["undecided"], 9) << property;
  }
}

TEST_F(CheckRequirements, ATriggerThatNeverOccursIsWarnedOf) {
  EXPECT_THAT(shell("assay check lamp.req --name cools --horizon 20").err,
              AllOf(HasSubstr("never put to the test"), HasSubstr("heat > 99")));
  EXPECT_THAT(shell("assay check lamp.req --property 'G (spark -> F lit)' --horizon 20").err,
              Not(HasSubstr("warning")));
}

TEST_F(CheckRequirements, ImportsAreReadOnceAndKeptWithTheResults) {
  shell("mkdir parts");
  scratch.write("parts/coin.req", "import \"odds.req\"; input heads : bool ~ bernoulli(ODDS);");
  scratch.write("parts/odds.req", "const ODDS : double = 0.25;");
  scratch.write("top.req", R"(import "parts/coin.req"; import "parts/odds.req"; property p = X heads;)");
  EXPECT_THAT(refusal_of("assay check top.req --out parts/odds.req --force"), HasSubstr("is an input"));
  expect_within(results_of("assay check top.req --seed 1 --runs 1000 --confidence 0.9999 --out r.h5")[0],
                0.25);
  scratch.write("parts/odds.req", "import \"../top.req\";");
  EXPECT_THAT(refusal_of("assay check top.req"), AllOf(HasSubstr("odds.req:1:"), HasSubstr("cycle")));
  expect_within(results_of("assay resume r.h5 --runs 1e5")[0], 0.25);
}

TEST_F(CheckRequirements, ThreadsRanksAndEnginesChangeNoBit) {
  const std::string command = "assay check wire.req --horizon 200:200:600 --runs 300 --seed 3";
  const Json expected = results_of(command + " --threads 1");
  EXPECT_EQ(results_of(command + " --lanes 0"), expected);
  EXPECT_EQ(results_of(command + " --lanes 16"), expected);
  EXPECT_EQ(results_of("ranks 2 " + command + " --out r.h5"), expected);
}

using Explain = CheckRequirements;

TEST_F(Explain, ShowsTheFormulaAndTracesOnEitherSideOfTheDeadline) {
  const Finished explained = shell(
      "assay explain lamp.req --property 'requirement r: whenever spark then heat > 20 within 3 s' | tr -s ' "
      "'");
  EXPECT_THAT(explained.out, HasSubstr("G (spark -> (F<=3 s (heat > 20)))"));
  std::smatch found;
  ASSERT_TRUE(
      std::regex_search(explained.out, found, std::regex(R"(satisfies it:([^]*)violates it:([^]*))")));
  EXPECT_THAT(found.str(1), AllOf(HasSubstr("\n 0 "), HasSubstr("\n 30 on 3 s on ")));
  EXPECT_THAT(found.str(2), HasSubstr("\n 31 on 3.1 s on "));
}

TEST_F(Explain, MakesUpNoImpossibleState) {
  EXPECT_THAT(shell("assay explain lamp.req --property 'F (heat > 9 && heat < 5)'").out,
              HasSubstr("no trace that satisfies"));
  EXPECT_THAT(shell("assay explain lamp.req --property 'G heat <= 50'").out,
              HasSubstr("no trace that violates"));
}

TEST_F(Explain, HasBothTracesForEveryRequirementOfTheExamples) {
  for (const std::string model : {"engine", "attitude", "wire", "door"})
    EXPECT_THAT(shell("assay explain " + model + ".req").out,
                AllOf(HasSubstr("violates it:"), Not(HasSubstr("no trace"))))
        << model;
}

}  // namespace
}  // namespace assay::test
