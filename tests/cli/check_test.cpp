#include <cmath>

#include "tests/support/program.h"

namespace assay::test {
namespace {

using Check = Program;

const std::string voter = "assay check voter.prism voter.props --seed 5";
const std::string queue = "assay check queue.prism queue.props --seed 5";

TEST_F(Check, TheVoterExampleHasTheValuesOfItsEquations) {
  // Survival is a mix of two exponentials, whose rates solve r^2 - (5 f + m) r + 6 f^2 = 0.
  const double f = 0.002;
  const double m = 0.1;
  const double root = std::sqrt((5 * f + m) * (5 * f + m) - 24 * f * f);
  const double slow = (5 * f + m - root) / 2;
  const double fast = slow + root;
  const Json results = results_of(voter + " --runs 1e6 --confidence 0.9999");
  expect_within(results[0], 1 - (fast * std::exp(-1000 * slow) - slow * std::exp(-1000 * fast)) / root);
  expect_within(results[1],
                (-fast / slow * std::expm1(-1000 * slow) + slow / fast * std::expm1(-1000 * fast)) / root);
  expect_within(results[2], m / (2 * f));
  expect_within(results[2]["approximate"], m / (2 * f));
  EXPECT_EQ(results[1]["guarantee"], "sound");
  EXPECT_EQ(results[2]["guarantee"], "one-sided");
}

TEST_F(Check, ThreadsRanksAndEnginesChangeNoBit) {
  for (const std::string goal : {" --runs 30000", " --method sample --relative --epsilon 0.05"}) {
    const Json expected = results_of(voter + goal + " --threads 1");
    EXPECT_EQ(results_of(voter + goal + " --threads 2"), expected);
    EXPECT_EQ(results_of(voter + goal + " --lanes 0"), expected);
    EXPECT_EQ(results_of(voter + goal + " --lanes 16"), expected);
  }
  const std::string longer = voter + " --runs 3e6";
  EXPECT_EQ(results_of("ranks 3 " + longer + " --out r.h5"), results_of(longer + " --threads 1"));
  const Json ranks = shell("assay status r.h5 --json").json()["ranks"];
  ASSERT_EQ(ranks.size(), 3);
  for (const Json& rank : ranks) EXPECT_GT(rank["runs"], 0);
}

TEST_F(Check, JsonHasTheFieldsThatProgramsRelyOn) {
  const Json all = shell(queue + " --const N=5 --json").json();
  EXPECT_EQ(all["status"], "complete");
  EXPECT_EQ(all["seed"], 5);
  for (const char* key : {"compile_seconds", "wall_seconds", "cpu_seconds"})
    EXPECT_GT(all["timing"].at(key), 0);
  const Json& result = all["results"][0];
  const Json expected =
      Json::parse(R"({"property": "overflow", "constants": {"N": 5}, "horizon": null, "confidence": 0.95,
    "confidence_kind": "per-result", "method": "clopper-pearson", "guarantee": "sound", "runs": 10144, "undecided": 0, "faults": 0,
    "verdict": null, "error": null})");
  for (const auto& field : expected.items()) EXPECT_EQ(result.at(field.key()), field.value()) << field.key();
  EXPECT_EQ(result["estimate"], result["successes"].get<double>() / 10144);
}

TEST_F(Check, TheSeedIsNewUnlessTheCommandOrTheEnvironmentGivesOne) {
  const std::string check = "assay check queue.prism queue.props --const N=5 --runs 10 --json";
  const auto seed_of = [&](const std::string& command) { return shell(command).json()["seed"]; };
  EXPECT_NE(seed_of("env -u ASSAY_SEED " + check), seed_of("env -u ASSAY_SEED " + check));
  EXPECT_EQ(seed_of("ASSAY_SEED=77 " + check), 77);
  EXPECT_EQ(seed_of("ASSAY_SEED=77 " + check + " --seed 8"), 8);
  EXPECT_THAT(refusal_of("ASSAY_SEED=soon " + check), HasSubstr("ASSAY_SEED"));
}

TEST_F(Check, TheTableSaysWhatKindOfConfidenceItGives) {
  EXPECT_THAT(shell(queue + " --const N=3:5").out, AllOf(HasSubstr("N=4"), HasSubstr("95% per result")));
  EXPECT_THAT(shell(queue + " --const N=3:5 --family-wise").out,
              HasSubstr("95% family-wise: all 3 intervals"));
}

TEST_F(Check, OtherToolsReadTheResultFile) {
  const Json results = results_of(voter + " --runs 1000 --keep-verdicts --out r.h5");
  EXPECT_THAT(shell("h5dump r.h5 >dump && cat dump").out,
              AllOf(HasSubstr("format_version"), HasSubstr("clopper-pearson")));
  const Json read = shell(R"(/usr/bin/python3 -c '
import h5py, json
f = h5py.File("r.h5")
verdicts = list(f["runs/0/verdict"])
print(json.dumps([int(f.attrs["format_version"]), int(f.attrs["seed"]), f.attrs["command"], f["model/text"][0].decode(),
                  f["results/lower"][0], int(sum(map(int, verdicts))), verdicts.index(1), verdicts.index(0),
                  f["runs/2/reward"][:].mean(), f["history/runs"][:5].tolist()]))')")
                        .json();
  EXPECT_EQ(read, (Json{2,
                        5,
                        voter + " --runs 1000 --keep-verdicts --out r.h5 --json",
                        scratch.read("voter.prism"),
                        results[0]["lower"],
                        results[0]["successes"],
                        results[0]["first_satisfying_run"],
                        results[0]["first_violating_run"],
                        results[2]["estimate"],
                        {64, 128, 256, 512, 1000}}));
}

TEST_F(Check, TheFileDoesNotGrowWithTheRuns) {
  results_of(queue + " --const N=3 --runs 1e3 --out few.h5");
  results_of(queue + " --const N=3 --runs 1e7 --out many.h5");
  EXPECT_LE(scratch.read("many.h5").size(), scratch.read("few.h5").size() + 2048);
}

TEST_F(Check, AnErrorInARunComesWithTheCommandThatShowsIt) {
  scratch.write("bad model.prism",
                "dtmc module m x : [0..2]; [] x=0 -> 0.001 : (x'=x+3) + 0.999 : (x'=2); endmodule");
  const std::string said = refusal_of("assay check 'bad model.prism' --property 'P=? [ F x=2 ]' --seed 1");
  const std::size_t command = said.find("assay simulate");
  ASSERT_NE(command, std::string::npos) << said;
  const Finished replay = shell(said.substr(command));
  EXPECT_EQ(replay.status, 2);
  EXPECT_THAT(said, testing::StartsWith(replay.err));
}

TEST_F(Check, UndecidedRunsWidenTheIntervalAndAreReported) {
  const Finished finished = shell(queue + " --const N=9 --max-steps 2 --json");
  EXPECT_THAT(finished.err, HasSubstr("--max-steps"));
  const Json result = finished.json()["results"][0];
  EXPECT_EQ(result["stopped_by"], "step-cap");
  EXPECT_EQ(result["lower"], 0);
  EXPECT_GT(result["upper"], 0.8 / 1.8 - 0.05);  // All whose first step is an arrival.
}

TEST_F(Check, AnErrorAtOnePointOfASweepIsRecorded) {
  const Finished finished = shell(queue + " --const N=0:2 --json");
  EXPECT_EQ(finished.status, 2);
  const Json results = finished.json()["results"];
  EXPECT_THAT(results[0]["error"].get<std::string>(), HasSubstr("queue.prism:"));
  EXPECT_EQ(results[0]["estimate"], nullptr);
  expect_within(results[2], 0.8 / 1.8);
}

TEST_F(Check, ALargeModelGivesTheSameResultsByEveryEngine) {
  std::string model = "dtmc module m s : [0..750];\n";
  for (int s = 0; s < 750; ++s) model += "[] s=" + std::to_string(s) + " -> (s'=s+1);\n";
  scratch.write("m.prism", model + "[] s=0 -> (s'=9); endmodule");
  const std::string check =
      "assay check m.prism --property 'P=? [ F<=3 s>9 ]' --seed 1 --runs 3e4 --threads 1";
  const Json results = results_of(check);
  expect_within(results[0], 0.5);
  EXPECT_EQ(results, results_of(check + " --lanes 0"));
  EXPECT_EQ(results, results_of(check + " --lanes 8"));
}

TEST_F(Check, ThePointsThatAreShownCanBeTypedBack) {
  scratch.write("m.prism",
                "dtmc const double a; const double b; module m x : bool; [] a>b -> (x'=true); endmodule");
  const std::string check = "assay check m.prism --property 'P=? [ F x ]' --const ";
  EXPECT_THAT(shell(check + "a=1e20,b=3e9").out, HasSubstr("a=1e+20,b=3000000000.0"));
  EXPECT_EQ(results_of(check + "a=1e+20,b=3000000000.0")[0]["estimate"], 1);
}

TEST_F(Check, BadUsageIsRefusedByName) {
  const std::string check = queue + " --const N=3 ";
  for (const auto& [command, complaint] : std::initializer_list<std::pair<std::string, const char*>>{
           {"assay", "--help"},
           {"assay chek", "did you mean 'check'"},
           {"assay check", "MODEL"},
           {"assay check none.prism", "cannot read 'none.prism'"},
           {"cp queue.prism queue.JANI; assay check queue.JANI", "not JSON"},
           {"assay check queue.prism --const N=3", "no property"},
           {check + "--epsilom 0.1", "did you mean '--epsilon'"},
           {check + "--runs -1", "--runs"},
           {check + "--runs 10 --epsilon 0.1", "give one of them"},
           {check + "--confidence 95", "between 0 and 1"},
           {check + "--epsilon nan", "--epsilon"},
           {check + "--name overflw", "did you mean 'overflow'"},
           {check + "--out no/such/folder.h5", "no/such/folder.h5"},
           {check + "--out ./queue.props --force", "is an input"},
           {queue + " --const N=5,10", "not a list"},
           {check + "--out . --force", "not a plain file"},
           {"SLURM_STEP_NUM_TASKS=4 " + check, "--mpi=pmix"}}) {
    EXPECT_THAT(refusal_of(command), HasSubstr(complaint)) << command;
  }
}

TEST_F(Check, BadInputUnderMpiIsSaidOnceAndEndsAllRanks) {
  const std::string said = refusal_of("ranks 2 assay check none.prism");
  ASSERT_THAT(said, HasSubstr("cannot read"));
  EXPECT_EQ(said.find("cannot read"), said.rfind("cannot read"));
}

TEST_F(Check, AForeignLauncherIsNamedAndNotWaitedFor) {
  for (const char* launch : {"PMI_RANK=1 ", "PMI_RANK=0 PMI_SIZE=2 "}) {
    // Open MPI frees nothing if it is not finalized.
    const Finished finished = shell(launch + ("ASAN_OPTIONS=detect_leaks=0 " + queue) + " --const N=3");
    EXPECT_EQ(finished.status, 4) << launch;
    EXPECT_THAT(finished.err, HasSubstr("not of the MPI that assay was built with"));
  }
}

TEST_F(Check, APinnedRankNamesTheFlagThatFreesIt) {
  if (sysconf(_SC_NPROCESSORS_ONLN) < 2) GTEST_SKIP() << "one core cannot idle";
  const std::string pinned =
      "OMPI_COMM_WORLD_LOCAL_SIZE=1 taskset --cpu-list \"$(ps -o psr= $$ | tr -d ' ')\" ";
  EXPECT_THAT(shell(pinned + queue + " --const N=3; :").err, HasSubstr("--bind-to none"));
  EXPECT_EQ(shell(queue + " --const N=3").err, "");
}

TEST_F(Check, HelpHasExamples) {
  EXPECT_THAT(shell("assay --version").out, testing::MatchesRegex("assay [0-9]+\\.[0-9]+\\.[0-9]+\n"));
  for (const std::string command : {"", "check", "run", "resume", "status", "simulate", "submit"}) {
    const Finished help = shell("assay " + command + " --help");
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.out, AllOf(HasSubstr("Example"), HasSubstr("assay " + command)));
  }
}

}  // namespace
}  // namespace assay::test
