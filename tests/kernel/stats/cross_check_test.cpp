#include <gtest/gtest.h>

#include "kernel/stats/stopping.h"

namespace assay::stats {
namespace {

/// 128 replications of splitting that agree on 1e-12.
Evidence splitting_beside(const Counts& plain) {
  Evidence evidence{.counts = {128, 128}, .greatest = 1.1e-12, .plain = plain};
  evidence.finished.add_copies(0.9e-12, 64);
  evidence.finished.add_copies(1.1e-12, 64);
  return evidence;
}

Plan plan_for_at_most(double bound) {
  return make_plan({.precision = {0.1, true}},
                   {.sampling = Sampling::Splitting, .threshold = Threshold{bound, false, false}});
}

TEST(CrossCheck, PlainRunsThatSeeNothingLeaveTheEstimateAndBoundIt) {
  const Evidence evidence = splitting_beside({1'000'000, 0});
  const Plan plan = plan_for_at_most(1e-8);
  EXPECT_NEAR(estimate(plan, evidence).value, 1e-12, 1e-15);
  EXPECT_EQ(standing(plan, evidence), Standing::GoalMet);
  EXPECT_EQ(verdict(plan, evidence), std::nullopt);
  EXPECT_EQ(leaning(plan, evidence), true);
  // With a chance of 1e-4, a million runs would all miss the event once in e^100 times.
  EXPECT_EQ(verdict(plan_for_at_most(1e-4), evidence), true);
}

TEST(CrossCheck, PlainRunsThatContradictTheSamplesAreBelieved) {
  const Evidence evidence = splitting_beside({1'000'000, 5});
  const Plan plan = plan_for_at_most(1e-8);
  const Estimate believed = estimate(plan, evidence);
  EXPECT_EQ(believed.value, 5e-6);
  EXPECT_EQ(believed.guarantee, Guarantee::Sound);
  EXPECT_EQ(standing(plan, evidence), Standing::Contradicted);
  EXPECT_EQ(verdict(plan, evidence), false);
}

TEST(CrossCheck, SamplesThatAreShortOfTheirGoalGoOn) {
  Evidence evidence{.counts = {8192, 1}, .greatest = 1e-9, .plain = {1'000'000, 5}};
  evidence.finished.add(1e-9);
  const Plan plan = make_plan({.precision = {0.1, true}}, {.ceiling = 8, .sampling = Sampling::Biasing});
  EXPECT_EQ(standing(plan, evidence), Standing::Sampling);
}

TEST(CrossCheck, ThePlainRunsOfThePilotCountToo) {
  Plan plan = plan_for_at_most(1e-8);
  plan.quantity.least_plausible = plausible_range({1'000'000, 5}).lower;
  const Estimate believed = estimate(plan, splitting_beside({1000, 0}));
  EXPECT_EQ(believed.guarantee, Guarantee::Sound);
  EXPECT_GT(believed.bounds.upper, 5e-6);
}

}  // namespace
}  // namespace assay::stats
