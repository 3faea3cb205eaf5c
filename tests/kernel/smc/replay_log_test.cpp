#include <gmock/gmock.h>

#include "kernel/requirements/testgen/testgen_job.h"
#include "tests/support/checking.h"
#include "tests/support/group.h"
#include "tests/support/verifying.h"

namespace assay::test {
namespace {

/// Loses each start after a few logged steps, which is less than the job's first unit needs.
void expect_the_undisturbed_result(const std::function<std::unique_ptr<Job>()>& make_job,
                                   std::size_t steps_per_start) {
  const std::unique_ptr<Job> undisturbed = make_job();
  work_in_group(*undisturbed, {});
  const std::unique_ptr<Job> job = make_job();
  CheckpointsInMemory checkpoints;
  unsigned starts = 0;
  for (; job->summary().completion != Completion::Complete; ++starts) {
    ASSERT_LT(starts, 200) << "it makes no progress";
    checkpoints.die_after(2 * steps_per_start + 1);
    work_in_group(*job, {1, 1, &checkpoints});
  }
  EXPECT_GE(starts, 3);
  const std::vector<Table> expected = undisturbed->tables();
  const std::vector<Table> found = job->tables();
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (!expected[i].name.starts_with("resume/")) continue;
    EXPECT_TRUE(found.at(i).columns.front().cells == expected[i].columns.front().cells) << expected[i].name;
  }
}

const std::string queue = R"(ctmc
module queue
  n : [0..12];
  [] n < 12 -> 1 : (n' = n + 1);
  [] n > 0 -> 4 : (n' = n - 1);
endmodule)";

TEST(ReplayLog, PilotsGoOnWhereTheyWereStopped) {
  for (const auto& [property, steps_per_start] : {std::pair("P=? [ F<=10 n=12 ]", 20), {"S=? [ n=0 ]", 1}}) {
    SCOPED_TRACE(property);
    smc::CheckRequest request = request_for(queue, property);
    request.goal.precision = {.runs = 64};
    request.methods.is_rare = true;
    request.methods.effort = 0.02;
    expect_the_undisturbed_result([&] { return std::make_unique<smc::CheckJob>(request); }, steps_per_start);
  }
}

TEST(ReplayLog, ASearchForSequencesGoesOnWhereItWasStopped) {
  // Walks find the count, only Z3 finds the key, and nothing reaches the last goal.
  const std::string model =
      ticking("input go : bool; input key : int in [0, 999999]; var n : int in [0, 40]; var open : bool;",
              "n = go ? min(n + 1, 40) : 0; if (n == 2 && (key * 7) % 1000003 == 123456) open = true;");
  testgen::TestgenRequest request{.input = {{"m.req", model}}};
  request.wants_sequences = true;
  request.goals = {"n == 40", "open", "open && n == 3 && last(n) == 7"};
  request.effort = 0.05;
  expect_the_undisturbed_result([&] { return std::make_unique<testgen::TestgenJob>(request); }, 5);
}

}  // namespace
}  // namespace assay::test
