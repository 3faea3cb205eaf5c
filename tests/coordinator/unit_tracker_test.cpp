#include "coordinator/unit_tracker.h"

#include <gtest/gtest.h>

namespace assay::coordinator {
namespace {

proto::LeaseResult result_for(std::uint64_t first, std::uint64_t count) {
  return {.batch = {.units = {first, count}}};
}

TEST(UnitTracker, HandsOnResultsOnlyInOrder) {
  UnitTracker tracker(100);
  tracker.mark_leased({100, 30});
  EXPECT_TRUE(tracker.add_result(result_for(110, 20)));
  EXPECT_FALSE(tracker.pop_in_order());
  EXPECT_TRUE(tracker.add_result(result_for(100, 10)));
  EXPECT_EQ(tracker.pop_in_order()->batch.units.first, 100);
  EXPECT_EQ(tracker.pop_in_order()->batch.units.first, 110);
  EXPECT_EQ(tracker.first_open().units.first, 130);
}

TEST(UnitTracker, RefusesAResultThatRepeatsAnyUnit) {
  UnitTracker tracker(10);
  EXPECT_TRUE(tracker.add_result(result_for(20, 10)));
  for (const UnitRange units : {UnitRange{9, 2}, {20, 10}, {15, 6}, {29, 5}, {22, 1}, {10, 40}}) {
    EXPECT_FALSE(tracker.add_result(result_for(units.first, units.count))) << units.first;
  }
  EXPECT_TRUE(tracker.add_result(result_for(30, 1)));
}

TEST(UnitTracker, ReopensOnlyWhatIsNotDone) {
  UnitTracker tracker(0);
  tracker.mark_leased({0, 100});
  tracker.add_result(result_for(40, 20));
  tracker.reopen({{0, 100}});
  EXPECT_EQ(tracker.first_open().units.count, 40);
  tracker.mark_leased({0, 40});
  EXPECT_EQ(tracker.first_open().units.first, 60);
  EXPECT_EQ(tracker.first_open().units.count, 40);
}

}  // namespace
}  // namespace assay::coordinator
