#include <fmt/format.h>

#include <cmath>

#include "tests/support/program.h"

namespace assay::test {
namespace {

using Resume = Program;

const std::string campaign = "assay check voter.prism voter.props --runs 6e6 --threads 1";
const std::string small = "assay check queue.prism queue.props --const N=5 --out r.h5";
const std::string until_it_has_runs =
    "& until assay status r.h5 --brief 2>/dev/null | grep -q '^[a-z]* [1-9]'; do sleep 0.02; done; ";

TEST_F(Resume, RanksWithDifferentVectorUnitsWorkInOneCampaign) {
  const std::string check =
      "assay check voter.prism voter.props --runs 3e5 --threads 1 --seed 3 --lanes 16 --out ";
  const Json expected = results_of(check + "alone.h5");
  const Finished mixed =
      shell(fmt::format("ranks 1 {0} : -np 1 env ASSAY_VECTORS=avx2 {0} : -np 1 env ASSAY_VECTORS=none {0}",
                        check + "mixed.h5 --json"));
  EXPECT_EQ(mixed.json().at("results"), expected) << mixed.err;
  EXPECT_THAT(shell("ASSAY_VECTORS=mmx " + check + "wrong.h5").err,
              HasSubstr("must be avx512, avx2 or none"));
}

TEST_F(Resume, EachWayOfStoppingEndsWithTheUndisturbedBits) {
  const Json expected = results_of(campaign + " --seed 3 --lanes 16");
  const std::string start = campaign + " --seed 3 --out r.h5 --json ";
  for (const auto& [signal, state] :
       {std::pair{"INT", "stopped"}, {"TERM", "terminated"}, {"USR1", "paused"}, {"KILL", "killed"}}) {
    SCOPED_TRACE(signal);
    const Finished stopped =
        shell(fmt::format("rm -f r.h5; {}{} kill -{} $!; wait $!", start, until_it_has_runs, signal));
    if (std::string(signal) != "KILL") {
      EXPECT_EQ(stopped.status, 3);
      EXPECT_THAT(stopped.err, HasSubstr("assay resume r.h5"));
      EXPECT_EQ(stopped.json()["status"], "interrupted");
      EXPECT_EQ(stopped.json()["results"][0]["method"], "beta-binomial-sequence");
    }
    EXPECT_EQ(shell("assay status r.h5 --json").json()["state"], state);
    // Elsewhere, with no model at hand.
    EXPECT_EQ(results_of("rm -rf away; mkdir away; mv r.h5* away; cd away; assay resume r.h5"), expected);
  }
}

TEST_F(Resume, StatusShowsARunningCampaign) {
  const Finished finished =
      shell("assay check voter.prism voter.props --runs 1e12 --out r.h5 >log " + until_it_has_runs +
            "assay status r.h5 --json; assay status r.h5 >&2; kill $!; wait");
  const Json status = finished.json();
  EXPECT_EQ(status["state"], "running");
  EXPECT_EQ(status["progress"]["expected"], 1e12);
  EXPECT_GT(status["progress"]["seconds_left"], 0);
  EXPECT_GT(status["ranks"][0]["runs_per_second"], 0);
  EXPECT_EQ(status["results"][0]["runs"], status["progress"]["done"]);
  EXPECT_THAT(finished.err, AllOf(HasSubstr(" left"), HasSubstr("runs/s"), HasSubstr("incomplete")));
}

TEST_F(Resume, ATimeLimitLeavesAFileEvenIfNoneWasAskedFor) {
  const Finished stopped = shell("assay check voter.prism voter.props --time-limit 0.3s --json");
  EXPECT_EQ(stopped.status, 3);
  const std::string file = stopped.json()["file"];
  EXPECT_THAT(stopped.err, HasSubstr("assay resume " + file + " --time-limit 0.3s"));
  EXPECT_EQ(results_of("assay resume " + file + " --epsilon 20")[0]["status"], "complete");
}

TEST_F(Resume, TheSameCommandGoesOnWithTheStoredSeed) {
  const Json first = results_of(small);
  EXPECT_EQ(results_of(small), first);
  EXPECT_EQ(results_of("assay status r.h5"), first);
}

TEST_F(Resume, AnyOtherFileNeedsForceAndIsLeftUntouched) {
  results_of(small);
  for (const std::string& held :
       {scratch.read("r.h5"), std::string("precious"), scratch.read("r.h5").substr(0, 3000)}) {
    scratch.write("r.h5", held);
    EXPECT_THAT(refusal_of(small + " --runs 7"), AllOf(HasSubstr("r.h5"), HasSubstr("--force")));
    EXPECT_EQ(scratch.read("r.h5"), held);
    EXPECT_FALSE(scratch.has("r.h5.journal"));
    EXPECT_EQ(results_of(small + " --runs 7 --force")[0]["runs"], 7);
  }
}

TEST_F(Resume, ANewerFileIsRefusedByName) {
  results_of(small);
  shell(R"(/usr/bin/python3 -c 'import h5py; h5py.File("r.h5", "r+").attrs["format_version"] = 99')");
  EXPECT_THAT(refusal_of("assay resume r.h5"), HasSubstr("newer version"));
}

TEST_F(Resume, ATighterGoalExtendsAFinishedCampaign) {
  results_of(small + " --seed 1");
  EXPECT_THAT(refusal_of("assay resume r.h5 --epsilon 0.1"), HasSubstr("would not extend"));
  const Json result = results_of("assay resume r.h5 --epsilon 0.002")[0];
  EXPECT_LE(result["upper"].get<double>() - result["lower"].get<double>(), 0.004);
  expect_within(result, 0.25 / (std::pow(1.25, 5) - 1));
  EXPECT_EQ(results_of("assay resume r.h5 --runs 2e6")[0]["runs"], 2'000'000);
}

TEST_F(Resume, ASpentBudgetCanBeRaised) {
  EXPECT_EQ(shell(small + " --seed 1 --relative --epsilon 0.05 --runs 1000").status, 3);
  const Json raised = results_of("assay resume r.h5 --runs 1e9");
  EXPECT_EQ(raised, results_of(small + " --seed 1 --relative --epsilon 0.05 --force"));
}

TEST_F(Resume, AnUnmetGoalIsNeverDroppedOrLoosened) {
  EXPECT_EQ(shell(small + " --method sample --relative --epsilon 1e-6 --time-limit 0.01").status, 3);
  const Finished spent = shell("assay resume r.h5 --runs 1e6 --json");
  EXPECT_EQ(spent.status, 3);
  EXPECT_EQ(spent.json()["results"][0]["stopped_by"], "budget");
  EXPECT_EQ(shell(small + " --runs 1e11 --time-limit 0.01 --force").status, 3);
  EXPECT_THAT(refusal_of("assay resume r.h5 --epsilon 0.4"), HasSubstr("would not extend"));
}

TEST_F(Resume, AWriteThatFailsLosesNothing) {
  const std::string kept = "assay check voter.prism voter.props --runs 1e5 --seed 1 --keep-verdicts";
  const Finished failed = shell("ulimit -f 100; " + kept + " --out r.h5");
  EXPECT_EQ(failed.status, 4);
  EXPECT_THAT(failed.err, AllOf(HasSubstr("cannot write 'r.h5"), HasSubstr("assay resume r.h5")));
  EXPECT_EQ(results_of("assay resume r.h5"), results_of(kept));
}

// A sample of each released format. They are never remade.
TEST_F(Resume, FilesOfEveryFormatStillOpenAndEndAsANewCampaignDoes) {
  std::filesystem::copy(source_path("tests/storage/samples"), scratch.path());
  const std::string sampled =
      "assay check sample.prism sample.props --const p=0.25:0.25:0.5 --seed 1 --runs ";
  EXPECT_EQ(results_of("assay status format-1-complete.h5"), results_of(sampled + "1000"));
  EXPECT_EQ(shell("assay status format-1-killed.h5 --json").json()["state"], "killed");
  EXPECT_EQ(results_of("assay resume format-1-killed.h5"), results_of(sampled + "1e6"));
  EXPECT_EQ(shell("assay resume format-1-verify.h5 --json").json()["results"][0]["verdict"], "violated");
  EXPECT_EQ(shell("assay resume format-1-tesl.h5 --json").json()["counts"][3]["prefix_patterns"], "65536");
  // The journal has all of the tenth level and a part of the next. An input is free at each of the twelve
  // instants.
  EXPECT_EQ(shell("assay status format-1-tesl-killed.h5 --json").json()["steps"], 10);
  EXPECT_EQ(shell("assay resume format-1-tesl-killed.h5 --json").json()["run_count"], 1 << 12);
  EXPECT_EQ(results_of("assay status format-2-complete.h5"), results_of(sampled + "1000"));
  EXPECT_EQ(results_of("assay resume format-2-killed.h5"), results_of(sampled + "3e6"));
  EXPECT_EQ(shell("assay resume format-2-verify.h5 --json").json()["results"][0]["trace"][1]["u"], 0.3);
}

}  // namespace
}  // namespace assay::test
