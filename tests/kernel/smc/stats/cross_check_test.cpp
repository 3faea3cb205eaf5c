#include <gtest/gtest.h>

#include "kernel/smc/stats/stopping.h"

namespace assay::stats {
namespace {

/// 128 replications of splitting that agree on 1e-12.
SampleStatistics splitting_beside(const OutcomeCounts& plain) {
  SampleStatistics evidence{.counts = {128, 128}, .max_sample = 1.1e-12, .plain_counts = plain};
  evidence.decided.add_copies(0.9e-12, 64);
  evidence.decided.add_copies(1.1e-12, 64);
  return evidence;
}

SamplingPlan plan_for_at_most(double bound) {
  return make_plan({.precision = {0.1, true}},
                   {.sampling = SamplingMethod::Splitting, .threshold = Threshold{bound, false, false}});
}

TEST(CrossCheck, PlainRunsThatSeeNothingLeaveTheEstimateAndBoundIt) {
  const SampleStatistics evidence = splitting_beside({1'000'000, 0});
  const SamplingPlan plan = plan_for_at_most(1e-8);
  EXPECT_NEAR(estimate(plan, evidence).value, 1e-12, 1e-15);
  EXPECT_EQ(stop_reason(plan, evidence), StopReason::GoalMet);
  EXPECT_EQ(threshold_verdict(plan, evidence), std::nullopt);
  EXPECT_EQ(approximate_verdict(plan, evidence), true);
  // With a chance of 1e-4, a million runs would all miss the event once in e^100 times.
  EXPECT_EQ(threshold_verdict(plan_for_at_most(1e-4), evidence), true);
}

TEST(CrossCheck, PlainRunsThatContradictTheSamplesAreBelieved) {
  const SampleStatistics evidence = splitting_beside({1'000'000, 5});
  const SamplingPlan plan = plan_for_at_most(1e-8);
  const Estimate believed = estimate(plan, evidence);
  EXPECT_EQ(believed.value, 5e-6);
  EXPECT_EQ(believed.guarantee, Guarantee::Sound);
  EXPECT_EQ(stop_reason(plan, evidence), StopReason::Contradicted);
  EXPECT_EQ(threshold_verdict(plan, evidence), false);
}

TEST(CrossCheck, SamplesThatAreShortOfTheirGoalGoOn) {
  SampleStatistics evidence{.counts = {8192, 1}, .max_sample = 1e-9, .plain_counts = {1'000'000, 5}};
  evidence.decided.add(1e-9);
  const SamplingPlan plan =
      make_plan({.precision = {0.1, true}}, {.ceiling = 8, .sampling = SamplingMethod::FailureBiasing});
  EXPECT_EQ(stop_reason(plan, evidence), StopReason::NotStopped);
}

TEST(CrossCheck, ThePlainRunsOfThePilotCountToo) {
  SamplingPlan plan = plan_for_at_most(1e-8);
  plan.quantity.pilot_lower_bound = plausible_range({1'000'000, 5}).lower;
  const Estimate believed = estimate(plan, splitting_beside({1000, 0}));
  EXPECT_EQ(believed.guarantee, Guarantee::Sound);
  EXPECT_GT(believed.bounds.upper, 5e-6);
}

}  // namespace
}  // namespace assay::stats
