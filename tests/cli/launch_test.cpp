#include <fmt/format.h>

#include "tests/support/program.h"

// How assay takes the launcher that starts it, and the limits of its job.
namespace assay::test {
namespace {

using Launch = Program;

const std::string queue_check = "assay check queue.prism queue.props --const N=3 --seed 1";

TEST_F(Launch, RanksWithOtherCommandLinesAreRefused) {
  for (const char* command : {"assay lint door.req : -np 1 assay lint tank.req",
                              "assay lint door.req : -np 1 assay check door.req"}) {
    const Finished finished = shell(fmt::format("ranks 1 {}", command));
    EXPECT_EQ(finished.status, 2) << command;
    EXPECT_THAT(finished.err,
                AllOf(HasSubstr("rank 1 was given"), HasSubstr("rank 0 `assay lint door.req`")));
  }
  EXPECT_EQ(shell("ranks 3 assay lint door.req").out, shell("assay lint door.req").out);
}

TEST_F(Launch, RanksOfAnotherBuildAreRefused) {
  const Finished finished =
      shell("cp $(type -p assay) other; echo >>other; ranks 1 assay --version : -np 1 ./other --version");
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("rank 1 runs another build"));
}

TEST_F(Launch, ARankThatHangsAtItsStartIsNamed) {
  const Finished finished =
      shell(fmt::format("ranks 1 sleep 200 : -np 2 {}; status=$?; ls -A; exit $status", queue_check));
  EXPECT_EQ(finished.status, 4);
  EXPECT_THAT(finished.err, HasSubstr("rank 0 has not started"));
  EXPECT_THAT(finished.out, Not(HasSubstr(".assay-start")));
}

TEST_F(Launch, ThreadsFollowTheCoresThatSlurmHasGiven) {
  const Finished finished =
      shell("SLURM_CPUS_ON_NODE=1 " + queue_check + " --out r.h5 >/dev/null && assay status r.h5 --json");
  EXPECT_THAT(finished.out, HasSubstr("\"threads\": 1"));
}

TEST_F(Launch, ASearchStaysWithinTheMemoryThatSlurmHasGiven) {
  scratch.write(
      "big.prism",
      "dtmc module m x : [0..9999]; y : [0..9999]; [] x<9999 -> (x'=x+1); [] y<9999 -> (y'=y+1); endmodule");
  for (const char* given : {"SLURM_MEM_PER_NODE=100", "SLURM_MEM_PER_CPU=50 SLURM_CPUS_ON_NODE=2"}) {
    const Finished finished = shell(fmt::format("{} assay verify big.prism --property 'G x+y<20000'", given));
    EXPECT_EQ(finished.status, 3) << given;
    EXPECT_THAT(finished.out + finished.err, HasSubstr("memory"));
  }
}

TEST_F(Launch, ThreadsFollowTheQuotaOfACgroup) {
  if (shell("unshare --map-root-user --mount true && test $(nproc) -gt 1").status != 0)
    GTEST_SKIP() << "this needs a mount namespace and two cores";
  scratch.write("limited",
                R"(mount -t tmpfs none /sys/fs/cgroup && mkdir /sys/fs/cgroup/cpu && cd /sys/fs/cgroup || exit
    echo "$1 100000" | tee cpu.max >cpu/cpu.max
    cd - >/dev/null && rm -f r.h5 && )" +
                    queue_check + " --out r.h5 >/dev/null && assay status r.h5 --json");
  const auto threads_under = [&](const std::string& quota) {
    return shell("unshare --map-root-user --mount sh limited " + quota).json()["ranks"][0]["threads"];
  };
  EXPECT_EQ(threads_under("100000"), 1);
  EXPECT_EQ(threads_under("150000"), 2);
}

TEST_F(Launch, ALimitOfTheSystemIsAnErrorAndNoAbort) {
  for (const std::string& command : {"ulimit -v 2000000; " + queue_check + " --threads 1000 --runs 1e8",
                                     "ulimit -f 1; " + queue_check + " --out r.h5",
                                     std::string("ulimit -f 1; assay explain engine.req >out.txt")}) {
    const Finished finished = shell(command);
    EXPECT_EQ(finished.status, 4) << command;
    EXPECT_THAT(finished.err, HasSubstr("error: "));
  }
}

}  // namespace
}  // namespace assay::test
