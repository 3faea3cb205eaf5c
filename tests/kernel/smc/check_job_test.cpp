#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "tests/support/checking.h"

namespace assay::test {
namespace {

using smc::CheckJob;
using testing::HasSubstr;

const std::string coin = R"(dtmc const double p;
  module coin s : [0..1]; [] s=0 -> p : (s'=1) + 1-p : true; endmodule
  rewards s=0 : 1/3; endrewards)";
const std::string mixed = "P=? [ X s=1 ]; P=? [ F<=9 s=1 ]; R=? [ C<=5 ]; R=? [ F s=1 ]";

smc::CheckRequest aiming_at(const stats::Precision& precision, const std::string& properties = mixed,
                            const std::string& constants = "p=0.3") {
  smc::CheckRequest request = request_for(coin, properties, constants);
  request.goal.precision = precision;
  return request;
}

std::string answer_in_batches(const smc::CheckRequest& request, std::uint64_t batch) {
  smc::CheckJob job(request);
  work_on(job, batch);
  return answer_of(job);
}

TEST(CheckJob, AnswersAlikeHoweverItsRunsAreGrouped) {
  for (const stats::Precision& precision :
       {stats::Precision{.runs = 5000}, {0.03}, {0.1, true}, {0.001, true, 3000}}) {
    smc::CheckRequest request = aiming_at(precision);
    request.keep_verdicts = true;
    EXPECT_EQ(answer_in_batches(request, 37), answer_in_batches(request, 100'000));
  }
}

TEST(CheckJob, APropertyGetsTheSameRunsAloneAsInCompany) {
  smc::CheckJob together(aiming_at({0.05, true}));
  work_on(together);
  const smc::QueryState alone = check(aiming_at({0.05, true}, "P=? [ F<=9 s=1 ]"));
  EXPECT_EQ(together.query_states()[1].tally.runs(), alone.tally.runs());
  EXPECT_EQ(together.query_states()[1].tally.steps, alone.tally.steps);
  EXPECT_EQ(together.query_states()[1].estimate().value, alone.estimate().value);
}

TEST(CheckJob, GoesOnFromItsTablesAsIfNothingHadHappened) {
  smc::CheckRequest request = aiming_at({0.05, true});
  request.keep_verdicts = true;
  smc::CheckJob first(request);
  work_on(first, 1001, 3);
  const auto second = restore_job(first.kind(), first.tables());
  work_on(*second);
  EXPECT_EQ(answer_of(*second), answer_in_batches(request, 4096));
}

TEST(CheckJob, MeetsARelativeGoal) {
  const stats::Interval bounds = check(aiming_at({0.1, true}, "P=? [ X s=1 ]", "p=0.01")).estimate().bounds;
  EXPECT_LE(bounds.width(), 0.1 * (bounds.lower + bounds.upper));
  EXPECT_GT(bounds.width(), 0.09 * (bounds.lower + bounds.upper));
  EXPECT_LT(bounds.lower, 0.01);
  EXPECT_GT(bounds.upper, 0.01);
}

TEST(CheckJob, NoSuccessIsNotCertainty) {
  const stats::Estimate estimate = check(aiming_at({.runs = 1000}, "P=? [ X s=1 ]", "p=1e-12")).estimate();
  EXPECT_EQ(estimate.value, 0);
  EXPECT_NEAR(estimate.bounds.upper, 1 - std::pow(0.9e-6 / 2, 1e-3), 1e-9);
}

TEST(CheckJob, ARewardHasAnUpperBoundOnlyIfARunHasOne) {
  EXPECT_EQ(check(aiming_at({.runs = 1000}, "R=? [ C<=5 ]")).estimate().guarantee, stats::Guarantee::Sound);
  smc::CheckRequest request = aiming_at({.runs = 1000}, "R=? [ F s=1 ]");
  EXPECT_EQ(check(request).estimate().guarantee, stats::Guarantee::OneSided);
  EXPECT_EQ(check(request).estimate().bounds.upper, ir::infinity);
  request.reward_bound = 100;
  EXPECT_LT(check(request).estimate().bounds.upper, 100);
  request.reward_bound = 1;
  EXPECT_THAT(error_of(request), HasSubstr("more than reward_bound"));
}

TEST(CheckJob, AnExtensionKeepsWhatWasPromisedAndUsesTheSequence) {
  smc::CheckJob job(aiming_at({0.05}, "P=? [ X s=1 ]"));
  work_on(job);
  const stats::Interval promised = job.query_states()[0].estimate().bounds;
  EXPECT_THROW(job.extend_to({0.1}), InputError);
  job.extend_to({0.02});
  work_on(job);
  const stats::Estimate after = job.query_states()[0].estimate();
  EXPECT_EQ(after.method, "beta-binomial-sequence");
  EXPECT_LE(after.bounds.width(), 0.04);
  EXPECT_GE(after.bounds.lower, promised.lower);
  EXPECT_LE(after.bounds.upper, promised.upper);
}

TEST(CheckJob, AnExtensionMakesUpTheRunsThatAQuestionSkipped) {
  smc::CheckJob extended(aiming_at({0.1, true}));
  work_on(extended);
  extended.extend_to({0.03, true});
  work_on(extended);
  EXPECT_EQ(answer_of(extended), answer_in_batches(aiming_at({0.03, true}), 4096));
}

TEST(CheckJob, PointsThatDifferOnlyInABoundShareTheirRuns) {
  smc::CheckJob job(aiming_at({.runs = 5000}, "const k; P=? [ F<=k s=1 ]", "p=0.25:0.25:0.5,k=1:4"));
  EXPECT_EQ(job.stream_count(), 2);
  work_on(job);
  for (std::size_t query = 0; query < 8; ++query) {
    const std::vector<double> point = job.query_set().constants(query);
    const stats::Interval bounds = job.query_states()[query].estimate().bounds;
    EXPECT_THAT(1 - std::pow(1 - point[0], point[1]),
                testing::AllOf(testing::Gt(bounds.lower), testing::Lt(bounds.upper)));
  }
}

TEST(CheckJob, AnErrorAtOnePointSparesTheOthers) {
  smc::CheckJob job(aiming_at({.runs = 100}, "P=? [ X s=1 ]", "p=-0.5:0.5:1.5"));
  work_on(job);
  std::vector<std::uint64_t> runs;
  std::ranges::transform(job.query_states(), std::back_inserter(runs),
                         [](const smc::QueryState& query_state) { return query_state.tally.runs(); });
  EXPECT_EQ(runs, (std::vector<std::uint64_t>{0, 100, 100, 100, 0}));
  EXPECT_THAT(job.query_states()[0].error, HasSubstr("-0.5"));
  EXPECT_EQ(job.status(), JobStatus::Answered);
}

TEST(CheckJob, AnErrorEndsItAlikeHoweverItsRunsAreGrouped) {
  smc::CheckRequest request = aiming_at({.runs = 5000});
  request.reward_bound = 5;
  EXPECT_THAT(answer_in_batches(request, 37), HasSubstr("more than reward_bound"));
  EXPECT_EQ(answer_in_batches(request, 37), answer_in_batches(request, 100'000));
}

TEST(CheckJob, ALargeSweepIsRefusedOnlyForWhatIsWrongEverywhere) {
  const std::string model = "dtmc const N; module m x : [N..N+1] init 502; [] false -> true; endmodule";
  EXPECT_NO_THROW(smc::CheckJob(request_for(model, "P=? [ F x=1 ]", "N=1:2000")));
  EXPECT_THROW(smc::CheckJob(request_for(model + " formula f = y;", "P=? [ F x=1 ]", "N=501:502")),
               InputError);
}

TEST(CheckJob, RefusesAHugeSweepBeforeMakingIt) {
  EXPECT_THAT(error_of(aiming_at({0.01}, "P=? [ X s=1 ]", "p=0:1e-12:1")), HasSubstr("limit"));
}

}  // namespace
}  // namespace assay::test
