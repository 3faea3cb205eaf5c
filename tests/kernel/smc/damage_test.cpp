#include <gtest/gtest.h>

#include <stdexcept>

#include "kernel/smc/check_wire.h"

/// Records whose checksum is right, and whose figures no run could have made.
namespace assay::jobs {
namespace {

smc::BatchResult yield_of(const stats::OutcomeCounts& counts) {
  return {.segments = {smc::Tally{.statistics = {.counts = counts}}}};
}

TEST(Damage, MoreOutcomesThanRunsAreRefused) {
  EXPECT_EQ(smc::decode_batch_results(smc::encode({yield_of({10, 7, 3})})).at(0).segments.at(0).runs(), 10);
  EXPECT_THROW(smc::decode_batch_results(smc::encode({yield_of({10, 11, 0})})), std::logic_error);
  EXPECT_THROW(smc::decode_batch_results(smc::encode({yield_of({10, 7, 4})})), std::logic_error);
}

TEST(Damage, FewerKeptVerdictsThanRunsAreRefused) {
  smc::QueryState query_state{.plan = stats::make_plan({.precision = {.runs = 100}}, {})};
  smc::BatchResult yield = yield_of({10, 7, 0});
  yield.verdicts.resize(10);
  smc::QueryState(query_state).merge_result({0, 10}, yield);
  yield.verdicts.pop_back();
  EXPECT_THROW(query_state.merge_result({0, 10}, yield), std::logic_error);
}

TEST(Damage, SumsThatNoDoublesHaveAreRefused) {
  EXPECT_THROW(stats::ExactSum(1 << 30, {1}), std::logic_error);
  EXPECT_THROW(stats::ExactSum(0, {INT64_MAX}), std::logic_error);
  // Two values that add up to 4 have squares that add up to at least 8.
  EXPECT_EQ(stats::summarise({{0, {4}}, {0, {8}}}, 2).standard_deviation, 0);
  EXPECT_THROW(stats::summarise({{0, {4}}, {0, {7}}}, 2), std::logic_error);
}

TEST(Damage, AHistogramThatDropsAllBitsIsRefused) {
  EXPECT_THROW(stats::Histogram(64, {}), std::logic_error);
}

}  // namespace
}  // namespace assay::jobs
