#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

#include "kernel/smc/stats/estimate.h"
#include "kernel/smc/stats/mean_bounds.h"
#include "tests/support/scratch.h"

namespace assay::stats {
namespace {

using Json = nlohmann::json;

Json vectors(const char* key) {
  Json rows = Json::parse(std::ifstream(test::source_path("tests/kernel/smc/stats/vectors.json"))).at(key);
  EXPECT_FALSE(rows.empty());
  return rows;
}

double alpha_of(const Json& row) { return 1 - row["confidence"].get<double>(); }

void expect_close(const Interval& got, const Json& lower, const Json& upper, const Json& row) {
  EXPECT_NEAR(got.lower, lower, 1e-8 * std::abs(lower.get<double>())) << row;
  EXPECT_NEAR(got.upper, upper, 1e-8 * std::abs(upper.get<double>())) << row;
}

void expect_close(const Interval& got, const Json& row, const char* key) {
  expect_close(got, row[key][0], row[key][1], row);
}

TEST(Bounds, ClopperPearsonMatchesTheVectors) {
  for (const Json& row : vectors("clopper_pearson"))
    expect_close(clopper_pearson({row["n"], row["k"]}, alpha_of(row)), row["lower"], row["upper"], row);
}

TEST(Bounds, TheSequenceMatchesTheVectors) {
  for (const Json& row : vectors("confidence_sequence")) {
    expect_close(beta_binomial_sequence({row["n"], row["k"]}, alpha_of(row)), row["lower"], row["upper"],
                 row);
  }
}

TEST(Bounds, UndecidedRunsCountAgainstBothEnds) {
  for (const Json& row : vectors("undecided")) {
    const OutcomeCounts counts{row["n"], row["k"], row["undecided"]};
    expect_close(clopper_pearson(counts, alpha_of(row)), row, "clopper_pearson");
    expect_close(beta_binomial_sequence(counts, alpha_of(row)), row, "confidence_sequence");
  }
}

TEST(Bounds, PlansMakeTheFewestRunsThatWillDo) {
  for (const Json& row : vectors("sample_sizes")) {
    EXPECT_EQ(runs_for_half_width(row["half_width"], alpha_of(row)), row["clopper_pearson"]) << row;
    EXPECT_EQ(*make_plan({{row["half_width"].get<double>()}, row["confidence"]}, {}).fixed_runs,
              row["fixed_plan"])
        << row;
  }
}

TEST(Bounds, RewardsMatchTheVectors) {
  for (const Json& row : vectors("rewards")) {
    Moments moments;
    std::vector<Histogram::Bin> bins;
    for (std::size_t i = 0; i < row["values"].size(); ++i) {
      bins.push_back({row["values"][i], row["values"][i], row["counts"][i]});
      moments.add_copies(bins.back().least, bins.back().count);
    }
    const SampleSummary sample = summarise(moments, row["n"]);
    const Interval range{row["a"], row["b"]};
    expect_close(empirical_bernstein(sample, range, alpha_of(row)), row, "bernstein");
    expect_close(betting_sequence(sample, range, alpha_of(row)), row, "betting");
    expect_close(dkw(bins, 0, range, alpha_of(row)), row, "dkw");
  }
}

TEST(Bounds, AFamilySharesItsAlpha) {
  const SamplingPlan plan =
      make_plan({.precision = {.runs = 100}, .confidence = 0.95, .family_size = 10}, {});
  // With no success, Clopper-Pearson's upper end is 1 - (alpha / 2)^(1 / n).
  EXPECT_NEAR(estimate(plan, {{100, 0}}).bounds.upper, 1 - std::pow(0.9 * 0.005 / 2, 0.01), 1e-12);
}

TEST(Bounds, APlanCutShortSpeaksByTheSequence) {
  const SamplingPlan plan = make_plan({.precision = {.runs = 1000}}, {});
  EXPECT_EQ(estimate(plan, {{999, 400}}).method, "beta-binomial-sequence");
  EXPECT_EQ(estimate(plan, {{1000, 400}}).method, "clopper-pearson");
  EXPECT_EQ(estimate(plan, {{1001, 400}}).method, "beta-binomial-sequence");
}

TEST(Moments, AreExactWhereDoublesAreNot) {
  Moments moments;
  for (const double value : {1e15 + 1, 1e15 + 2, 1e15 + 3}) moments.add(value);
  EXPECT_EQ(summarise(moments, 3).mean, 1e15 + 2);
  EXPECT_EQ(summarise(moments, 3).standard_deviation, std::sqrt(2.0 / 3));
}

TEST(Moments, KeepTheirSpreadAtAnyScale) {
  for (const double scale : {1e-300, 1e-170, 1e170, 1e300}) {
    Moments moments;
    moments.add(scale);
    moments.add(3 * scale);
    EXPECT_NEAR(summarise(moments, 2).standard_deviation / scale, 1, 1e-15);
  }
}

TEST(Moments, AreTheSameInAnyGrouping) {
  std::mt19937 random(1);
  Moments together;
  std::array<Moments, 7> parts;
  for (int i = 0; i < 10'000; ++i) {
    const double value =
        std::ldexp(static_cast<double>(random()) / 3, static_cast<int>(random() % 200) - 100);
    together.add(value);
    parts.at(random() % parts.size()).add(value);
  }
  Moments merged;
  for (const Moments& part : parts) merged.add(part);
  EXPECT_EQ(summarise(merged, 10'000).mean, summarise(together, 10'000).mean);
  EXPECT_EQ(summarise(merged, 10'000).standard_deviation, summarise(together, 10'000).standard_deviation);
}

}  // namespace
}  // namespace assay::stats
