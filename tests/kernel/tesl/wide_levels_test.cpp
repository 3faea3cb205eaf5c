#include <fmt/format.h>
#include <gmock/gmock.h>

#include "kernel/tesl/tesl_job.h"
#include "tests/support/group.h"

namespace assay::test {
namespace {

using tesl::PrefixSolver;

const std::string relays = R"(rational-clock t
source time delayed by 1.5 on t implies first
first time delayed by 2.5 on t implies second
second time delayed by 4.0 on t implies third
@step
@step
@step
@step
)";

/// The figures of all levels, and the edges of the first runs in their order.
std::string outline_of(const PrefixSolver& solver) {
  std::string outline = solver.run_count().to_string();
  for (std::uint64_t level = 0; level < solver.length(); ++level)
    outline +=
        fmt::format(" {}/{}", solver.history().summary(level).states, solver.history().summary(level).edges);
  int left = 2000;
  solver.for_each_path([&](const tesl::LevelHistory::Path& path) {
    for (const tesl::LevelHistory::Step& step : path) outline.append(step.cube).append(step.tick_outcomes);
    return --left > 0;
  });
  return outline;
}

/// The solver can also make wide levels by itself, as it does at the prompt.
std::string outline_without_workers(const tesl::TeslRequest& request) {
  const tesl::TeslScript script = request.parse();
  tesl::TeslSession session(script, request.settings);
  int wide_levels = 0;
  for (auto status = session.advance(UINT64_MAX); status != PrefixSolver::WorkStatus::Idle;
       status = session.advance(UINT64_MAX)) {
    if (status != PrefixSolver::WorkStatus::WideLevel) continue;
    session.solver().expand_wide_level_locally(UINT64_MAX);
    ++wide_levels;
  }
  EXPECT_GE(wide_levels, 1);
  return outline_of(session.solver());
}

TEST(WideLevels, AreTheSameInAnyGroupAndInAStoredJob) {
  for (const char* ending :
       {"", "@policy asap\n@step\n@step\n", "@stutter\n@policy asap\n@step\n", "@select #77\n@step\n"}) {
    SCOPED_TRACE(ending);
    const tesl::TeslRequest request{{"relays.tesl", relays + ending}};
    const std::string expected = outline_without_workers(request);
    for (const GroupSettings& group : {GroupSettings{1, 2}, GroupSettings{3, 1}}) {
      tesl::TeslJob job(request, std::nullopt);
      work_in_group(job, group);
      EXPECT_EQ(outline_of(job.session().solver()), expected);
      const std::unique_ptr<Job> stored = restore_job(job.kind(), job.tables());
      EXPECT_EQ(outline_of(dynamic_cast<tesl::TeslJob&>(*stored).session().solver()), expected);
    }
  }
}

TEST(WideLevels, ResumeInAnyGroupFromCheckpointsThatAreCutShort) {
  const tesl::TeslRequest request{{"relays.tesl", relays + "@policy asap\n@step\n@step\n"}};
  std::unique_ptr<Job> job = std::make_unique<tesl::TeslJob>(request, std::nullopt);
  CheckpointsInMemory checkpoints;
  unsigned starts = 0;
  for (; job->summary().completion != Completion::Complete; ++starts) {
    ASSERT_LT(starts, 30) << "it makes no progress";
    checkpoints.die_after(300);
    work_in_group(*job, {1 + starts * 2 % 5, 1, &checkpoints});
    job = restore_job(job->kind(), job->tables());
  }
  EXPECT_GE(starts, 2);
  EXPECT_EQ(outline_of(dynamic_cast<tesl::TeslJob&>(*job).session().solver()),
            outline_without_workers(request));
}

}  // namespace
}  // namespace assay::test
