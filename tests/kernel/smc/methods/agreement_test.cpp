#include <fmt/format.h>
#include <gtest/gtest.h>

#include <regex>

#include "tests/support/checking.h"
#include "tests/support/random_model.h"

namespace assay::test {
namespace {

std::string answer_by(const smc::CheckRequest& asked, unsigned lanes, std::uint64_t batch) {
  smc::CheckRequest request = asked;
  request.lanes = lanes;
  smc::CheckJob job(request);
  work_on(job, batch);
  return answer_of(job);
}

smc::CheckRequest small_request(const std::string& model, const std::string& property) {
  smc::CheckRequest request = request_for(model, property);
  request.goal.precision = {.runs = 64};
  request.rules.max_steps = 4000;
  request.methods.effort = 1e-5;
  return request;
}

void expect_same_bits(const smc::CheckRequest& request) {
  SCOPED_TRACE(request.input.model.text);
  EXPECT_EQ(answer_by(request, 8, 4096), answer_by(request, 0, 7));
}

TEST(MethodsAgree, OnSchedulers) {
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    const std::string mdp =
        std::regex_replace(random_model(seed, false, false).model, std::regex("dtmc"), "mdp");
    expect_same_bits(small_request(mdp, "Pmax=? [ F<=9 x0=4 & b0 ]"));
  }
}

TEST(MethodsAgree, OnTheLongRun) {
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    smc::CheckRequest request = small_request(random_model(seed, seed % 2 == 1, false).model, "R=? [ S ]");
    request.methods.length = 72;
    expect_same_bits(request);
  }
}

/// Weighted samples of an event that plain runs see too.
TEST(MethodsAgree, WithPlainRunsOnWhatIsNotRare) {
  int compared = 0;
  for (std::uint32_t seed = 0; seed < 40; ++seed) {
    const bool is_continuous = seed % 4 != 0;
    smc::CheckRequest request = request_for(random_model(seed, is_continuous, false).model,
                                            is_continuous ? "P=? [ F<=0.4 x0=4 ]" : "P=? [ F<=3 x0=4 ]");
    const stats::Estimate plain = check(request).estimate();
    if (plain.value < 0.005 || plain.value > 0.995) continue;
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, request.input.model.text));
    for (const auto& [sampling, runs] : {std::pair(stats::SamplingMethod::Splitting, 256),
                                         {stats::SamplingMethod::FailureBiasing, 20'000}}) {
      request.methods = {.is_rare = true, .rare_method = sampling, .effort = 1e-3};
      request.goal.precision = {.runs = runs};
      const stats::Estimate weighted = check(request).estimate();
      EXPECT_LE(weighted.bounds.lower, plain.bounds.upper);
      EXPECT_GE(weighted.bounds.upper, plain.bounds.lower);
      compared += weighted.guarantee == stats::Guarantee::Approximate ? 1 : 0;
      request.goal.precision = {.runs = 16};
      expect_same_bits(request);
    }
  }
  EXPECT_GE(compared, 12);
}

}  // namespace
}  // namespace assay::test
