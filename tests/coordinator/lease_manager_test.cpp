#include <gmock/gmock.h>

#include "kernel/support/version.h"
#include "proto/local_link.h"
#include "tests/coordinator/simulated_cluster.h"
#include "tests/support/checking.h"

namespace assay::test {
namespace {

using coordinator::Campaign;
using coordinator::WorkerError;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Failures take longer than successes, so any bias towards quick runs would show.
const std::string walk_model = R"(dtmc const double p;
  module m s : [0..4]; [] s=0 -> p : (s'=4) + 1-p : (s'=1); [] s=1 | s=2 -> 0.5 : (s'=s+1) + 0.5 : true; endmodule
  rewards true : 0.1; endrewards)";

void add_job(Campaign& campaign, const std::string& name, const std::string& properties,
             const std::string& constants, const stats::Precision& precision) {
  smc::CheckRequest request = request_for(walk_model, properties, constants);
  request.goal = {precision};
  request.lanes = 0;
  request.keep_verdicts = name == "kept";
  campaign.jobs.push_back({name, std::make_unique<smc::CheckJob>(request)});
}

/// A fixed plan, a stopping rule that depends on the runs, and a sweep with an error at one point.
Campaign varied_campaign() {
  Campaign campaign;
  add_job(campaign, "kept", "P=? [ F s=4 ]; R=? [ F s>2 ]", "p=0.5", {.runs = 1000});
  add_job(campaign, "relative", "P=? [ F s=4 ]; P=? [ F s=3 ]", "p=0.4", {0.15, true});
  add_job(campaign, "sweep", "P=? [ F s=4 ]", "p=0.4:0.4:1.2", {0.06});
  return campaign;
}

Campaign plain_campaign(std::uint64_t runs) {
  Campaign campaign;
  add_job(campaign, "", "P=? [ F s=4 ]", "p=0.5", {.runs = runs});
  return campaign;
}

std::string answers_of(const Campaign& campaign) {
  std::string text;
  for (const auto& [name, job] : campaign.jobs) text += answer_of(*job);
  return text;
}

/// Without any coordinator.
std::string undisturbed(const Campaign& campaign) {
  for (const auto& [name, job] : campaign.jobs) work_on(*job);
  return answers_of(campaign);
}

TEST(Scheduler, TenTimesTheWorkersGetNoMoreLeasesASecond) {
  const auto seconds_of_a_lease = [](unsigned workers) {
    Campaign campaign = plain_campaign(1'000'000'000'000);
    coordinator::WorkScheduler scheduler(campaign, workers);
    Seconds expected{0};
    for (int lease = 0; lease < 20; ++lease) {
      const coordinator::WorkAssignment next = scheduler.propose(0, 1).value();
      scheduler.commit(0, next);
      scheduler.record_result(
          {.batch = {0, 0, next.pending.units},
           .usage = {.threads = 1, .work_seconds = static_cast<double>(next.pending.units.count) / 1e4}});
      expected = next.expected_time;
    }
    return expected.count();
  };
  EXPECT_NEAR(seconds_of_a_lease(1000), seconds_of_a_lease(2), 0.01);
  EXPECT_NEAR(seconds_of_a_lease(10'000), 10 * seconds_of_a_lease(1000), 0.01);
}

TEST(SimulatedCluster, AThousandFaultSchedulesGiveTheUndisturbedResult) {
  const std::string expected = undisturbed(varied_campaign());
  unsigned starts = 0;
  unsigned false_alarms = 0;
  for (std::uint32_t seed = 0; seed < 1000; ++seed) {
    const double harshness = (1 + seed % 4) / 4.0;
    SimulatedCluster cluster(varied_campaign(),
                             {0.1 * harshness, 0.2 * harshness, 0.03 * harshness, 0.015 * harshness}, seed);
    ASSERT_EQ(answers_of(cluster.run(8)), expected) << "seed " << seed;
    starts += cluster.totals().starts;
    false_alarms += cluster.totals().false_alarms;
  }
  EXPECT_GT(starts, 1300);  // The schedules did crash it.
  EXPECT_LE(false_alarms, 5);
}

TEST(SimulatedCluster, WithoutFaultsNothingIsDoneTwice) {
  SimulatedCluster cluster(plain_campaign(20'000), {}, 1);
  cluster.run(8);
  EXPECT_EQ(cluster.totals().units_computed, 20'000);
}

TEST(SimulatedCluster, ACrashCostsEachWorkerAboutOneLease) {
  SimulatedCluster cluster(plain_campaign(50'000), {.crash = 0.01}, 1);
  cluster.run(4);
  ASSERT_GT(cluster.totals().starts, 3);
  // Half a second at the highest speed is 250 units, and a torn tail may lose two results more.
  EXPECT_LE(cluster.totals().units_computed, 50'000 + cluster.totals().starts * (4 + 2) * 250);
}

TEST(SimulatedCluster, AUnitThatKeepsKillingIsNamed) {
  for (std::uint32_t seed = 0; seed < 20; ++seed) {
    SimulatedCluster cluster(plain_campaign(5000), {.deadly_unit = 3456}, seed);
    EXPECT_THAT([&] { cluster.run(6); },
                ThrowsMessage<WorkerError>(HasSubstr("gave up on run 3456 of m.prism at p=0.5")))
        << "seed " << seed;
    EXPECT_LE(cluster.totals().starts, 12);
  }
}

TEST(Scheduler, EveryPointHasATurnSoonEvenAcrossShortStarts) {
  Campaign campaign;
  add_job(campaign, "", "P=? [ F s=4 ]", "p=0.05:0.05:0.8", {.runs = 1'000'000'000});
  const Job& job = *campaign.jobs[0].job;
  for (int sitting = 0; sitting < 4; ++sitting) {
    coordinator::WorkScheduler scheduler(campaign, 1);
    worker::LeaseExecutor workshop;
    for (double elapsed = 0; elapsed < 0.5;) {
      const coordinator::WorkAssignment next = *scheduler.propose(0, 1);
      scheduler.commit(0, next);
      const proto::UnitRange units = next.pending.units;
      proto::LeaseResult result =
          workshop.execute({.batch = {0, next.key.stream, units},
                            .payload = job.make_payload(next.key.stream, units),
                            .setup = proto::JobSetup{job.kind(), job.description(), 1}},
                           std::atomic<bool>{false});
      result.usage = {
          .threads = 1, .work_seconds = 1e-4 * static_cast<double>(units.count), .compile_seconds = 0.1};
      elapsed += result.usage.work_seconds;
      campaign.accept_result(result);
      scheduler.record_result(result);
    }
  }
  for (WorkStreamId stream = 0; stream < 16; ++stream) EXPECT_GT(job.position(stream), 0) << stream;
}

TEST(Coordinator, SaysWhyItsLastWorkerFailed) {
  Campaign campaign = plain_campaign(10);
  proto::LocalLink link;
  coordinator::LeaseManager coordinator(campaign, link.coordinator_end(), [](const proto::Message&) {}, 1);
  coordinator.handle_message({0, proto::Hello{std::string(program_version()), 1}});
  EXPECT_THAT(
      [&] { coordinator.handle_message({0, proto::LeaseFailure{"no memory"}}); },
      ThrowsMessage<WorkerError>(HasSubstr("rank 0 failed at runs 0 to 9 of m.prism at p=0.5: no memory")));
}

TEST(Coordinator, RefusesAWorkerOfAnotherVersion) {
  Campaign campaign = plain_campaign(10);
  proto::LocalLink link;
  coordinator::LeaseManager coordinator(campaign, link.coordinator_end(), [](const proto::Message&) {}, 1);
  EXPECT_THAT([&] { coordinator.handle_message({0, proto::Hello{"0.0.0", 1}}); },
              ThrowsMessage<WorkerError>(HasSubstr("runs assay 0.0.0")));
}

}  // namespace
}  // namespace assay::test
