// Solving and sampling share only the front ends, so each checks the other.

#include <fmt/format.h>

#include "tests/kernel/numeric/solving.h"
#include "tests/support/ltl_oracle.h"
#include "tests/support/random_model.h"
#include "tests/support/random_requirements.h"
#include "tests/support/requirements.h"

namespace assay::test {
namespace {

/// Expects bounds from runs to overlap those of each solution. Returns the number of properties that both
/// answer.
unsigned compare(const smc::CheckRequest& request) {
  const frontends::Input& input = request.input;
  SCOPED_TRACE(input.model.text);
  const auto horizon = request.horizons.empty() ? std::nullopt : std::optional(request.horizons.front());
  const auto solutions = solve_all(input.model.text, input.property_file->text,
                                   {.file_name = input.model.name, .relative = 1e-3, .horizon = horizon});
  smc::CheckRequest quick = request;
  quick.goal.precision = {.runs = 1000};
  quick.rules.max_steps = 100;
  quick.lanes = 0;
  smc::CheckJob job(quick);
  work_on(job);
  unsigned compared = 0;
  for (std::size_t query = 0; query < solutions.size(); ++query) {
    SCOPED_TRACE(job.query_set().title(query));
    const numeric::Solution& solved = solutions[query];
    const smc::QueryResult& sampled = job.result(query);
    if (!sampled.error.empty()) {
      // A model error that runs meet is too likely to be passed over.
      const bool is_own_error = sampled.error != smc::not_checked_error;
      compared += is_own_error ? 1 : 0;
      EXPECT_FALSE(is_own_error && solved.is_final && solved.warnings.empty()) << sampled.error;
      continue;
    }
    if (!solved.error.empty()) continue;  // Runs may miss a rare error.
    EXPECT_TRUE(solved.is_final) << solved.obstacle;
    EXPECT_LE(solved.bounds.lower, sampled.guaranteed_bounds.upper * (1 + 1e-12));
    EXPECT_GE(solved.bounds.upper, sampled.guaranteed_bounds.lower * (1 - 1e-12));
    // Runs cannot bound an open-ended reward from above, but their mean must be near it.
    if (solved.bounds.upper < numeric::infinity &&
        job.query_states()[query].tally.statistics.counts.undecided == 0 &&
        sampled.estimate.standard_error > 0 &&
        sampled.estimate.standard_error < 0.05 * sampled.estimate.value) {
      EXPECT_NEAR(solved.bounds.lower, sampled.estimate.value,
                  6 * sampled.estimate.standard_error + 2e-3 * solved.bounds.lower);
    }
    ++compared;
  }
  return compared;
}

void compare_on(unsigned count, unsigned least_per_model,
                const std::function<smc::CheckRequest(unsigned)>& request_of) {
  unsigned compared = 0;
  for (unsigned seed = 0; seed < seeds(count); ++seed) {
    compared += compare(request_of(seed));
    ASSERT_FALSE(testing::Test::HasFailure()) << "seed " << seed;
  }
  EXPECT_GE(compared, least_per_model * seeds(count));
}

RandomModel random_prism(unsigned seed, bool is_faulty) {
  if (seed % 4 == 0) return random_model_with_control_flow(seed, is_faulty);
  return seed % 4 == 1 ? random_model_with_loops(seed, is_faulty)
                       : random_model(seed / 2, seed % 4 == 2, is_faulty);
}

TEST(SolvingAgreesWithSampling, OnRandomPrismModels) {
  compare_on(8, 9, [](unsigned seed) {
    const RandomModel random = random_prism(seed, false);
    return request_for(random.model, random.properties);
  });
}

TEST(SolvingAgreesWithSampling, OnRandomPrismModelsWithErrors) {
  compare_on(8, 1, [](unsigned seed) {
    const RandomModel random = random_prism(seed, true);
    return request_for(random.model, random.properties);
  });
}

TEST(SolvingAgreesWithSampling, OnRandomLtlAndRewardBounds) {
  compare_on(12, 4, [](unsigned seed) {
    std::mt19937 random(seed);
    const std::string bounded = to_text(random_ltl(random, 3, 3));
    return request_for(
        random_explicit_model(seed, {.states = 8}).prism,
        fmt::format(R"(P=? [ {} ]; P=? [ {} ]; P=? [ a U{{"r"}}<=3.55 b ]; P=? [ F{{"r"}}<=9.05,<=6 c ])",
                    bounded, to_text(random_ltl(random, 2, 0))));
  });
}

TEST(SolvingAgreesWithSampling, OnFiniteRequirementsWithHorizonsAndFaults) {
  compare_on(4, 5, [](unsigned seed) {
    smc::CheckRequest request = requirements_request(
        random_finite_requirements(seed),
        "property reaches = F (k == 2 && p); property stays = G (die < 6 || coin); property faults = F fault;"
        "property soon = p U<=2 relay.echo > 3; property past = F<=3 (last(k) != k || active(B));");
    request.horizons = {2 + seed % 2};
    return request;
  });
}

TEST(SolvedJani, HasTheExactValues) {
  for (unsigned seed = 0; seed < seeds(40); ++seed) {
    const ExplicitModel model = random_explicit_model(seed, {.type = static_cast<ModelType>(seed % 4)});
    const std::vector<ExactChain> chains = all_chains(model);
    const bool is_maximum = seed % 8 < 4;
    const char* const direction = is_maximum ? "max" : "min";
    const auto solutions = solve_all(to_jani(model), fmt::format("P{0}=? [ a U b ]; S{0}=? [ c ]", direction),
                                     {.file_name = "m.jani"});
    const auto until = [&](const ExactChain& chain) { return chain.until(model.a, model.b); };
    const auto share = [&](const ExactChain& chain) { return chain.long_run_share(model.c); };
    ASSERT_TRUE(encloses(solutions[0], optimum(chains, is_maximum, until)[0])) << to_jani(model);
    ASSERT_TRUE(encloses(solutions[1], optimum(chains, is_maximum, share)[0])) << to_jani(model);
  }
}

}  // namespace
}  // namespace assay::test
