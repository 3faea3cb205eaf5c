#include "tests/support/program.h"

namespace assay::test {
namespace {

/// With stand-ins for Slurm's commands. tests/cluster/slurm uses the real ones.
class Submit : public Program {
 protected:
  Finished run_script(const std::string& command, const std::string& srun) const {
    return shell("assay submit --time 10 --dry-run -- " + command +
                 " >script || exit\n"
                 "srun() { while [[ $1 == --* ]]; do shift; done; echo try >>tries; " +
                 srun +
                 "; }\n"
                 "squeue() { echo UNLIMITED; }; sleep() { :; }\n"
                 "export -f srun squeue sleep; SLURM_JOB_ID=1 bash script");
  }
};

const std::string check = "check queue.prism queue.props --const N=3";

TEST_F(Submit, TheScriptFixesTheSeedAndTheFileAndPassesOptionsOn) {
  const std::string script =
      shell("assay submit --nodes 4 --time 8:00:00 --dry-run -p long --account lab --mem=0 -- " + check).out;
  for (const char* part : {"#SBATCH --nodes=4\n", "#SBATCH --time=8:00:00\n", "#SBATCH --ntasks-per-node=1\n",
                           "#SBATCH --signal=USR1@120\n", "#SBATCH -plong\n", "#SBATCH --account=lab\n",
                           "#SBATCH --mem=0\n", " --seed ", " --out queue-"}) {
    EXPECT_THAT(script, HasSubstr(part));
  }
}

TEST_F(Submit, WholeNodesComeWithTheirMemoryUnlessSomeIsNamed) {
  const auto script = [&](const std::string& options) {
    return shell("assay submit --time 10 --dry-run " + options + " -- " + check).out;
  };
  EXPECT_THAT(script(""), HasSubstr("#SBATCH --mem=0\n"));
  for (const char* options : {"--mem 4G", "--mem-per-cpu=1G", "-c 4"})
    EXPECT_THAT(script(options), Not(HasSubstr("--mem=0")));
}

TEST_F(Submit, OddNamesAndPropertiesStayText) {
  const std::string model = "it's \"$(touch oops)\" `x`\n.prism";
  scratch.write(model, scratch.read("queue.prism"));
  const Finished finished =
      run_script(R"(check it*.prism --const N=3 --property 'P=? [ F<=1 "full" ]' --json)", "\"$@\"");
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(finished.json()["model"], model);
  EXPECT_FALSE(scratch.has("oops"));
}

TEST_F(Submit, TheScriptTriesAgainButNotForEver) {
  EXPECT_EQ(run_script(check, "(($(wc -l <tries) < 3)) || \"$@\"").status, 0);
  EXPECT_EQ(scratch.read("tries"), "try\ntry\ntry\n");
  EXPECT_EQ(run_script(check, "false").status, 4);
}

TEST_F(Submit, TheScriptEndsAsTheCommandWouldAndBelievesNoOldState) {
  EXPECT_EQ(run_script("check queue.prism queue.props --const N=0:1", "\"$@\"").status, 2);
  results_of("assay " + check + " --out r.h5");
  EXPECT_EQ(run_script("resume r.h5 --epsilon 0.005", "false").status, 4);
}

TEST_F(Submit, OnceSubmittedNeitherEditsNorForceTouchTheCampaign) {
  const Json expected = results_of("assay " + check + " --seed 1");
  scratch.write("r.h5", "old");
  scratch.write("sbatch", "#!/bin/sh\necho 7\n");
  EXPECT_THAT(shell("chmod +x sbatch; PATH=.:$PATH assay submit --time 10 -- " + check +
                    " --seed 1 --out r.h5 --force")
                  .out,
              HasSubstr("job 7"));
  EXPECT_THAT(scratch.read("r.h5.sbatch"), Not(HasSubstr("--force")));
  scratch.write("queue.prism", "edited");
  EXPECT_EQ(
      shell("srun() { shift 3; \"$@\"; }; squeue() { :; }; export -f srun squeue; bash r.h5.sbatch").status,
      0);
  EXPECT_EQ(results_of("assay status r.h5"), expected);
}

TEST_F(Submit, ABadCommandNeverReachesTheQueue) {
  EXPECT_THAT(refusal_of("assay submit --time 10 -- check queue.prism queue.props"), HasSubstr("--const"));
  EXPECT_THAT(refusal_of("assay submit --time 10 -- status r.h5"), HasSubstr("can be submitted"));
  EXPECT_THAT(refusal_of("assay submit --time 8h -- " + check), HasSubstr("8:00:00"));
  EXPECT_THAT(refusal_of("assay submit --time 10 -- " + check + " --time-limit 1h"),
              HasSubstr("never be reached"));
  // Slurm's signal is due after 570 s, and may come a minute early.
  EXPECT_THAT(refusal_of("assay submit --time 10 -- " + check + " --time-limit 540s"),
              HasSubstr("never be reached"));
  EXPECT_THAT(refusal_of("assay submit --time 10 --dry-run --comment $'a\\nb' -- " + check),
              HasSubstr("line break"));
}

}  // namespace
}  // namespace assay::test
