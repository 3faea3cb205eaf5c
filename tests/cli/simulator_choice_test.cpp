#include "tests/support/program.h"

namespace assay::test {
namespace {

using SimulatorChoice = Program;

const std::string check_queue = "assay check queue.prism queue.props --const N=10 --runs 1e6 --seed 1 --json";

TEST_F(SimulatorChoice, TheOutputSaysWhichSimulatorsRan) {
  const Json simulators = shell(check_queue).json()["timing"]["simulators"];
  ASSERT_FALSE(simulators.empty());
  for (const Json& simulator : simulators) {
    EXPECT_THAT(simulator["name"].get<std::string>(), testing::MatchesRegex("bytecode|[a-z]+ x[0-9]+"));
    EXPECT_GT(simulator["seconds"], 0);
  }
}

TEST_F(SimulatorChoice, WithoutExecutableMemoryTheModelIsInterpretedWithTheSameResult) {
  // Option 65 is PR_SET_MDWE, which systemd's MemoryDenyWriteExecute sets. Linux has it from version 6.3.
  scratch.write("deny.c", R"(
    #include <sys/prctl.h>
    #include <unistd.h>
    int main(int count, char** words) { return prctl(65, 1L, 0L, 0L, 0L) ? 77 : execvp(words[1], words + 1); })");
  const Finished denied = shell("cc deny.c -o deny && ./deny " + check_queue);
  if (denied.status == 77) GTEST_SKIP() << "this kernel cannot deny executable memory to a process";
  ASSERT_EQ(denied.status, 0) << denied.err;
  EXPECT_THAT(denied.err, HasSubstr("does not allow executable memory, so the model was interpreted"));
  const Json simulators = denied.json()["timing"]["simulators"];
  ASSERT_EQ(simulators.size(), 1);
  EXPECT_EQ(simulators[0]["name"], "bytecode");
  EXPECT_EQ(denied.json()["results"], shell(check_queue).json()["results"]);
}

}  // namespace
}  // namespace assay::test
