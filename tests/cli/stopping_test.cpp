#include <fmt/format.h>

#include "tests/support/program.h"

namespace assay::test {
namespace {

using Stopping = Program;

// A pipe with no writer is a phase that never ends and never polls.
TEST_F(Stopping, EveryCommandObeysItsTimeLimitWhileItLoads) {
  std::string script = "mkfifo stuck.req stuck.csv; ";
  const std::vector<std::string> commands{"check", "verify",  "argue",   "tesl",     "run",    "testgen",
                                          "lint",  "explain", "diagram", "simulate", "codegen"};
  for (const std::string& command : commands)
    script += fmt::format("(assay {} stuck.req --time-limit 0.1; echo $?) & ", command);
  script +=
      "(assay test stuck.req s.json --time-limit 0.1; echo $?) & (assay import stuck.csv --time-limit 0.1; "
      "echo $?) & wait";
  std::string expected;
  for (std::size_t i = 0; i < commands.size() + 2; ++i) expected += "3\n";
  EXPECT_EQ(shell(script).out, expected);
}

TEST_F(Stopping, ASignalEndsACampaignThatIsStillLoading) {
  // Opening the pipe to write waits until assay reads it, and by then it catches signals.
  const Finished finished =
      shell("mkfifo stuck.req; assay check stuck.req --json & exec 3>stuck.req; kill $!; wait $!");
  EXPECT_EQ(finished.status, 3);
  EXPECT_EQ(finished.json()["status"], "interrupted");
}

TEST_F(Stopping, ALongCampaignGetsAResultFileOfItsOwn) {
  const Finished finished = shell(R"(assay check voter.prism voter.props --runs 1e14 --threads 1 2>log &
      until grep -q 'results go to' log && [[ -s $(echo voter-*.h5.journal) ]]; do sleep 0.1; done
      kill -KILL $!; wait; assay status voter-*.h5 --json)");
  EXPECT_EQ(finished.json()["state"], "killed");
  EXPECT_GT(finished.json()["results"][0]["runs"], 0);
}

}  // namespace
}  // namespace assay::test
