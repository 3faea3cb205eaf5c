#include <gtest/gtest.h>

#include "coordinator/campaign_snapshot.h"
#include "kernel/requirements/testgen/testgen_wire.h"
#include "kernel/verify/jobs/leaf_wire.h"
#include "tests/support/scratch.h"

namespace assay::test {
namespace {

// The release that made each sample stored the hash of its own encoding of the request as the id.
TEST(Wire, RequestsHaveTheBytesThatTheyWereReleasedWith) {
  for (const std::string name : {"format-2-verify.h5", "format-1-tesl.h5"}) {
    const coordinator::Campaign campaign =
        coordinator::restore_campaign(storage::load(source_path("tests/storage/samples/" + name)).value());
    EXPECT_EQ(campaign.fingerprint(), campaign.id) << name;
  }
}

TEST(Wire, EveryMessageComesBackAndIsRefusedIfCutShort) {
  const proto::WorkBatch batch{1, 2, {3, 4}};
  const std::vector<proto::Message> messages{
      proto::Lease{5, batch, {6}, proto::JobSetup{"check", {7}, 8, true}, 9, {0, 3}, 1},
      proto::Stop{},
      proto::Hello{"1.0", 2},
      proto::LeaseResult{5, batch, {6}, {1, 2, 0.25, 0.5, 1, 2}},
      proto::LeaseFailure{"why"},
      proto::Interrupt{proto::Interruption::Pause},
      proto::Goodbye{},
      proto::Heartbeat{{1, 2}},
      proto::Cancel{5},
      proto::CheckpointLocation{"folder"},
      proto::WorkerRequest{},
      KeptWork{"search", 6},
      proto::CheckpointFailure{"why"}};
  ASSERT_EQ(messages.size(), std::variant_size_v<proto::Message>);
  for (const proto::Message& message : messages) {
    const Bytes bytes = proto::encode(message);
    EXPECT_EQ(proto::decode(bytes).index(), message.index());
    EXPECT_EQ(proto::encode(proto::decode(bytes)), bytes);
    EXPECT_THROW(proto::decode(ByteView(bytes).first(bytes.size() - 8)), InternalError);
  }
}

TEST(Wire, NoneIsToldFromZeroAndFalse) {
  const verify::LeafResults results{{"bare", {}},
                                    {"full",
                                     {.unproved = verify::UnprovedCondition::NonVacuity,
                                      .is_triggered = false,
                                      .witness = logic::Witness{}}}};
  const verify::LeafJobState state =
      verify::decode_leaf_job_state(encode(verify::LeafJobState{.limits = {.depth = 0}, .results = results}));
  EXPECT_EQ(state.limits.depth, 0);
  EXPECT_FALSE(state.limits.memory.has_value());
  EXPECT_FALSE(state.results.at("bare").is_triggered.has_value());
  EXPECT_FALSE(state.results.at("bare").witness.has_value());
  EXPECT_EQ(state.results.at("full").is_triggered, false);
  EXPECT_EQ(state.results.at("full").unproved, verify::UnprovedCondition::NonVacuity);
  EXPECT_FALSE(state.results.at("full").witness.value().loop_start.has_value());

  const testgen::TestCase test_case{.conditions = {true, std::nullopt, false}};
  const Bytes bytes = testgen::encode(std::vector{testgen::TestBatch{.tests = {test_case}}});
  EXPECT_EQ(testgen::decode_test_batches(bytes).at(0).tests.at(0).conditions, test_case.conditions);
}

}  // namespace
}  // namespace assay::test
