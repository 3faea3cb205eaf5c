#include "tests/support/program.h"

namespace assay::test {
namespace {

class Verify : public Program {
 protected:
  Verify() {
    scratch.write("cube.req",
                  "const SIZE : int = 40; input i : int in [0, 2]; var d : int[3] in [0, SIZE - 1];\n"
                  "initial mode M { every tick { d[i] = (d[i] + 1) % SIZE; } }");
  }

  Json first_result(const std::string& arguments, int status) const {
    const Finished finished = shell("assay verify --json " + arguments);
    EXPECT_EQ(finished.status, status) << finished.err;
    return finished.json().at("results").at(0);
  }
};

TEST_F(Verify, ShowsTheRaceThatSimulationMissesAndTheMendedGuardHolds) {
  const std::string racy = "crush.req --const MENDED=false --name reverses";
  EXPECT_EQ(results_of("assay check " + racy + "_for_a_minute --seed 1 --runs 50000")[0]["successes"], 50000);
  const Json trace = first_result(racy, 1)["trace"];
  // A tick to hear the button, five more of the motor, and two of the pipeline.
  ASSERT_EQ(trace.size(), 9);
  EXPECT_EQ(trace[8]["reset"], true);
  for (const Json& result : results_of("assay verify crush.req"))
    EXPECT_EQ(result["verdict"], "holds") << result["property"];
}

TEST_F(Verify, PrintsOnlyWhatChanges) {
  EXPECT_THAT(shell("assay verify cube.req --property 'G d[1] < 2'").out,
              AllOf(HasSubstr("violated  explicit"), HasSubstr("\n  1: i=1 d[1]=1\n  2: d[1]=2\n")));
}

TEST_F(Verify, ASavedCounterexampleIsSimulatedAgain) {
  scratch.write("free.req",
                "var x : double in [-1, 1] = any; var n : int in [0, 9];\n"
                "initial mode A { to B do { n = uniform_int(0, 9); x = sat(x * normal(0, 1), -1, 1); } to A; "
                "} mode B {}");
  const std::vector<std::string> cases{"free.req --property 'G !(n == 7 && last(x) > 0.5 && x < -0.5)'",
                                       "crush.req --const MENDED=false --name reverses"};
  for (const std::string& subject : cases) {
    const Json trace = first_result(subject + " --csv run.csv --vcd run.vcd", 1)["trace"];
    for (const char* file : {"run.csv", "run.vcd"}) {
      const Json again = shell("assay simulate --json " + subject + " --inputs " + file).json();
      EXPECT_EQ(again["results"][0]["verdict"], "violated") << subject << file;
      for (std::size_t step = 0; step < trace.size(); ++step)
        EXPECT_EQ(again["trace"][step]["state"], trace[step]);
    }
  }
}

TEST_F(Verify, SoIsOneOfAPrismModel) {
  scratch.write("walk.prism",
                "dtmc module m x : [0..9]; [] x < 9 -> 0.01 : (x' = x + 1) + 0.99 : (x' = 0); endmodule");
  first_result("walk.prism --csv run.csv --vcd run.vcd", 1);
  for (const std::string file : {"run.csv", "run.vcd"})
    EXPECT_EQ(results_of("assay simulate walk.prism --property 'P=? [ F<=9 x = 9 ]' --inputs " +
                         file)[0]["verdict"],
              "satisfied");
  scratch.write("leap.csv", "step,x\n0,0\n1,5\n");
  EXPECT_THAT(shell("assay simulate walk.prism --inputs leap.csv").err,
              HasSubstr("no step leads to the recorded state x=5"));
}

TEST_F(Verify, TheLoopOfALassoFollowsItsLastState) {
  const Json result =
      first_result("cube.req --const SIZE=3 --property 'G F d[1] == 1' --assume 'G i != 2'", 1);
  const Json& last = result["trace"].back();
  const Json& next = result["trace"][result["loop_start"].get<std::size_t>()];
  EXPECT_EQ(next["d[0]"], (last["d[0]"].get<int>() + 1) % 3);
}

TEST_F(Verify, GivesTheSameOnAnyNumberOfThreadsAndRanks) {
  const std::string command =
      "assay verify cube.req --const SIZE=50:10:70 --property 'G d[0] + d[1] + d[2] < 170' --json";
  const Json alone = shell(command + " --threads 1").json()["results"];
  EXPECT_EQ(alone[0]["states"], 50 * 50 * 50);
  EXPECT_EQ(alone[2]["trace"].size(), 171);
  EXPECT_EQ(shell(command + " --threads 3").json()["results"], alone);
  EXPECT_EQ(shell("ranks 3 " + command).json()["results"], alone);
}

TEST_F(Verify, ASpentBudgetIsUnknownAndResumesWithMore) {
  const std::string large = "cube.req --const SIZE=100 --out cube.h5 ";
  EXPECT_THAT(first_result(large + "--memory 2M", 3)["reason"].get<std::string>(),
              HasSubstr("memory budget"));
  EXPECT_EQ(results_of("assay resume cube.h5 --memory 1G")[0]["states"], 1'000'000);
  const Json hurried = first_result("cube.req --const SIZE=2000 --time-limit 2s", 3);
  EXPECT_EQ(hurried["verdict"], "unknown");
  EXPECT_GT(hurried["states"], 0);
}

TEST_F(Verify, RefusesBadInputBeforeItSearches) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"tank.req --engine explicit", "is drawn from the reals"},
      {"cube.req --engine spin", "explicit, bmc, induction or auto"},
      {"cube.req --memory lots", "such as 500M"},
      {"cube.req --property 'P=? [ F d[0] == 1 ]'", "use assay check"},
      {"cube.req --assume 'G dd == 1'", "--assume:1:3"},
      {"cube.req --csv cube.req", "would be overwritten"},
      {"queue.prism --const N=3 --property 'F<=2 \"full\"'", "time bounds in a CTMC"}};
  for (const auto& [arguments, complaint] : cases)
    EXPECT_THAT(refusal_of("assay verify " + arguments), HasSubstr(complaint));
}

}  // namespace
}  // namespace assay::test
