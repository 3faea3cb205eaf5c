#include <gmock/gmock.h>

#include "coordinator/campaign_snapshot.h"
#include "coordinator/lease_manager.h"
#include "kernel/support/version.h"
#include "kernel/verify/jobs/verify_job.h"

namespace assay::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// A coordinator with one search to make, and four workers whose messages the test writes.
class WorkerGroups : public testing::Test, proto::Transport {
 protected:
  WorkerGroups() {
    const frontends::Input input{.model = {"m.req", "var x : bool; initial mode M {}"},
                                 .properties = {"G !x"}};
    campaign.jobs.push_back(
        {"", std::make_unique<verify::VerifyJob>(verify::VerifyRequest{input}, verify::ResourceLimits{})});
    start();
  }

  void start() {
    disk = {take_snapshot(campaign)};
    manager.emplace(
        campaign, static_cast<proto::Transport&>(*this),
        [&](const proto::Message& entry) { disk.entries.push_back(encode(entry)); }, 1);
    leases.clear();
    for (proto::PeerId peer = 0; peer < peer_count(); ++peer)
      hear(peer, proto::Hello{std::string(program_version()), 1});
  }
  void hear(proto::PeerId from, const proto::Message& message) { manager->handle_message({from, message}); }
  /// A worker whose lease was cancelled need not give a result.
  void answer(proto::PeerId from, const std::optional<verify::VerificationResult>& result = {}) {
    const proto::Lease lease = leases.extract(from).mapped();
    std::erase(cancelled, from);
    const verify::LeafKey key = verify::decode_leaf_batch(lease.payload).leaves.front().first;
    hear(from, proto::LeaseResult{lease.id,
                                  lease.batch,
                                  result ? verify::encode(verify::LeafResults{{key, *result}}) : Bytes{},
                                  {.threads = 1}});
  }
  void pass_time(int seconds, const std::vector<proto::PeerId>& alive) {
    for (; seconds > 0; --seconds) {
      manager->advance_time(Seconds{1});
      for (const proto::PeerId peer : alive) hear(peer, proto::Heartbeat{});
    }
  }

  unsigned peer_count() const override { return 4; }
  void send(proto::PeerId to, const proto::Message& message) override {
    if (const auto* lease = std::get_if<proto::Lease>(&message)) leases[to] = *lease;
    if (std::holds_alternative<proto::Cancel>(message)) cancelled.push_back(to);
  }
  std::optional<proto::Envelope> receive(Seconds) override { return std::nullopt; }

  coordinator::Campaign campaign;
  storage::StoredCampaign disk;
  std::optional<coordinator::LeaseManager> manager;
  std::map<proto::PeerId, proto::Lease> leases;
  std::vector<proto::PeerId> cancelled;
};

TEST_F(WorkerGroups, IdleWorkersJoinASearchThatAsksForThem) {
  ASSERT_EQ(leases.size(), 1);
  hear(0, proto::WorkerRequest{});
  EXPECT_THAT(cancelled, ElementsAre(0));
  answer(0, {{.limit = verify::SearchLimit::Depth}});
  ASSERT_EQ(leases.size(), 4);
  EXPECT_THAT(leases[2].group, ElementsAre(0, 1, 2, 3));
  EXPECT_EQ(leases[2].member, 2);
  answer(3, {{verify::VerificationVerdict::Violated}});
  EXPECT_FALSE(manager->is_done());
  answer(0, {{verify::VerificationVerdict::Holds}});
  EXPECT_TRUE(manager->is_done());
  EXPECT_FALSE(campaign.jobs.front().job->summary().has_violation);
}

TEST_F(WorkerGroups, ALongSearchIsRegroupedOnlyIfItHasACheckpoint) {
  pass_time(20, {0, 1, 2, 3});
  hear(0, proto::WorkerRequest{});
  EXPECT_THAT(cancelled, IsEmpty());
  hear(0, KeptWork{"search", 5});
  hear(0, proto::WorkerRequest{});
  EXPECT_THAT(cancelled, ElementsAre(0));
}

TEST_F(WorkerGroups, GoOnWithoutAMemberThatHangsOrFails) {
  answer(0, {{.limit = verify::SearchLimit::Cancelled, .needs_all_workers = true}});
  ASSERT_THAT(leases[0].group, ElementsAre(0, 1, 2, 3));
  pass_time(12, {0, 1, 3});
  ASSERT_THAT(cancelled, ElementsAre(0, 1, 2, 3));
  for (const proto::PeerId peer : {3, 0, 1}) answer(peer);
  ASSERT_THAT(leases[0].group, ElementsAre(0, 1, 3));
  hear(1, proto::LeaseFailure{"no memory"});
  for (const proto::PeerId peer : {0, 3}) answer(peer);
  EXPECT_THAT(leases[0].group, ElementsAre(0, 3));
}

TEST_F(WorkerGroups, ASearchIsBlamedForCrashesOnlyWhileItGetsNoFurther) {
  const auto crash_after = [&](std::uint64_t work) {
    hear(0, proto::WorkerRequest{});
    if (std::exchange(cancelled, {}).size() == 1) answer(0);
    hear(0, KeptWork{"search", work});
    campaign = coordinator::restore_campaign(disk);
    start();
  };
  for (std::uint64_t work = 1; work <= 20; ++work) crash_after(work);
  EXPECT_EQ(campaign.total_kept_work(), 20);
  const auto crash_in_place = [&] {
    for (std::uint32_t crash = 0; crash < coordinator::LeaseManager::max_failures; ++crash) crash_after(20);
  };
  EXPECT_THROW(crash_in_place(), coordinator::WorkerError);
}

}  // namespace
}  // namespace assay::test
