#include "coordinator/ledger.h"

#include <gtest/gtest.h>

namespace assay::coordinator {
namespace {

proto::Result result_for(std::uint64_t first, std::uint64_t count) {
  return {.batch = {.units = {first, count}}};
}

TEST(Ledger, HandsOnResultsOnlyInOrder) {
  Ledger ledger(100);
  ledger.lease({100, 30});
  EXPECT_TRUE(ledger.file(result_for(110, 20)));
  EXPECT_FALSE(ledger.pop());
  EXPECT_TRUE(ledger.file(result_for(100, 10)));
  EXPECT_EQ(ledger.pop()->batch.units.first, 100);
  EXPECT_EQ(ledger.pop()->batch.units.first, 110);
  EXPECT_EQ(ledger.first_open().units.first, 130);
}

TEST(Ledger, RefusesAResultThatRepeatsAnyUnit) {
  Ledger ledger(10);
  EXPECT_TRUE(ledger.file(result_for(20, 10)));
  for (const UnitRange units : {UnitRange{9, 2}, {20, 10}, {15, 6}, {29, 5}, {22, 1}, {10, 40}}) {
    EXPECT_FALSE(ledger.file(result_for(units.first, units.count))) << units.first;
  }
  EXPECT_TRUE(ledger.file(result_for(30, 1)));
}

TEST(Ledger, ReopensOnlyWhatIsNotDone) {
  Ledger ledger(0);
  ledger.lease({0, 100});
  ledger.file(result_for(40, 20));
  ledger.give_back({{0, 100}});
  EXPECT_EQ(ledger.first_open().units.count, 40);
  ledger.lease({0, 40});
  EXPECT_EQ(ledger.first_open().units.first, 60);
  EXPECT_EQ(ledger.first_open().units.count, 40);
}

}  // namespace
}  // namespace assay::coordinator
