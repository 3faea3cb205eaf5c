#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "tests/support/requirements.h"

namespace assay::test {
namespace {

void expect(const std::string& model, const std::string& property, double truth, std::uint32_t horizon = 1) {
  SCOPED_TRACE(model + "\n" + property);
  smc::CheckRequest request = requirements_request(model, property);
  request.horizons = {horizon};
  const smc::QueryState query_state = check(request);
  ASSERT_EQ(query_state.error, "");
  const stats::Estimate estimate = query_state.estimate();
  EXPECT_LE(estimate.bounds.lower, truth);
  EXPECT_GE(estimate.bounds.upper, truth);
  EXPECT_NEAR(estimate.value, truth, 5 * estimate.standard_error + 1e-12);
}

TEST(RequirementsChance, DrawsHaveTheirDistributions) {
  expect("input x : double ~ normal(1, 2);", "X x < -2", std::erfc(1.5 / std::numbers::sqrt2) / 2);
  expect("input x : double ~ exponential(4);", "X x > 0.5", std::exp(-2.0));
  expect("input x : double ~ uniform(2, 6);", "X x < 3", 0.25);
  expect("input n : int ~ uniform_int(-1, 3);", "X n == 3", 0.2);
  expect("input b : bool ~ bernoulli(0.3);", "G[1,2] b", 0.09, 2);
  expect("input b : bool ~ bernoulli(0.3) every 2 ticks;", "G[1,3] b", 0.09, 3);
  expect("enum E { A, B, C } var e : E = any;", "e == C", 1.0 / 3);
  expect("input a : int[2] in [1, 6];", "X a[0] + a[1] == 7", 1.0 / 6);
  expect("input n : int in [-2147483648, 2147483647];", "X n >= 1 << 30", 0.25);
}

TEST(RequirementsChance, WeightsChooseAmongTransitionsThatCanFire) {
  const std::string model = R"(var n : int;
      initial mode S { weight 1 to A; weight 3 to B; weight 4 to C do { n = 1; } weight 9 to A when n > 0; }
      mode A {} mode B {} mode C { guard n == 0; })";
  expect(model, "X active(B)", 0.75);
}

TEST(RequirementsQueries, BoundsRoundInwardsToTicks) {
  const std::string model = "tick 10 ms; var n : int; initial mode M { every tick { n += 1; } }";
  expect(model, "F<=29 ms n == 3", 0, 9);
  expect(model, "F<=30 ms n == 3", 1, 9);
  expect(model, "G[11 ms, 39 ms] (n == 2 || n == 3)", 1, 9);
  expect(model, "F (time == 0.07 && last(n, 2) == 5 && duration(n > 3, 30 ms))", 1, 9);
}

TEST(RequirementsQueries, NumbersAboutARun) {
  const std::string model =
      R"(tick 500 ms; const V : int[5] = [0, 4, 1, 6, 5]; var k : int; var x : double in [0, 9];
                               initial mode M { every tick { k += 1; x = V[k]; } })";
  for (const auto& [query, truth] :
       std::initializer_list<std::pair<const char*, double>>{{"mean x", 3.2},
                                                             {"max x", 6},
                                                             {"max<=1 s x", 4},
                                                             {"min 7 - x", 1},
                                                             {"final x", 5},
                                                             {"integral x", 8},
                                                             {"mean x > 3", 0.6},
                                                             {"arrival x > 3", 0.5},
                                                             {"settling x > 3", 1.5},
                                                             {"arrival<=1 s x > 5", 1}}) {
    expect(model, fmt::format("R=? [ {} ]", query), truth, 4);
  }
  expect("input b : bool ~ bernoulli(0.25);", "R=? [ arrival<=200 b ]", 4, 200);
}

TEST(RequirementsQueries, OnlyADeclaredRangeBoundsAMeasure) {
  const std::string model =
      "input b : bool; var n : int; initial mode M { every tick { n += b ? -1 : -3; } }";
  for (const auto& [operand, truth] : {std::pair{"n", -2.0}, {"n / 2.0", -1.0}, {"-n", 2.0}}) {
    smc::CheckRequest request = requirements_request(model, fmt::format("R=? [ final {} ]", operand));
    request.horizons = {1};
    const stats::Estimate estimate = check(request).estimate();
    EXPECT_NEAR(estimate.value, truth, 5 * estimate.standard_error);
    EXPECT_EQ(estimate.guarantee, stats::Guarantee::Approximate) << operand;
  }
}

TEST(RequirementsQueries, ASentenceMayUseAVariableNamedLikeAnOperator) {
  expect("var F : int = 2; var G : int = 1;", "requirement r: always F - G == 1;", 1);
}

TEST(RequirementsQueries, WhatAFaultLeavesOpenIsUndecided) {
  const std::string model = "input b : bool; initial mode M { every tick { assert b; } }";
  expect(model, "F fault", 0.75, 2);
  smc::CheckRequest request = requirements_request(model, "G<=2 time < 9");
  const smc::QueryState query_state = check(request);
  // A fault in tick 2 comes in a state that decides it.
  EXPECT_NEAR(static_cast<double>(query_state.tally.statistics.counts.undecided), 10'000, 400);
  EXPECT_NEAR(static_cast<double>(query_state.tally.faults), 15'000, 400);
  EXPECT_EQ(query_state.estimate().bounds.upper, 1);
}

/// Each word of the story is a state, with the letters that hold in it. A capital is its mode. The last one
/// lasts.
bool satisfies(const std::string& trace_text, const std::string& sentence) {
  std::vector<int> masks{0};
  for (const char c : trace_text) {
    if (c == ' ') masks.push_back(0);
    if (const std::size_t bit = std::string_view("abocABC").find(c); bit != std::string_view::npos)
      masks.back() |= 1 << bit;
  }
  const std::string model = fmt::format(
      R"(const STORY : int[{0}] = [{1}]; var k : int; function has(bit : int) : bool = (STORY[k] >> bit & 1) == 1;
      label a = has(0); label b = has(1); label o = has(2); label c = has(3);
      initial mode Top {{ every tick {{ k = min(k + 1, {2}); }}
        priority 1 to A when has(4); priority 2 to B when has(5); priority 3 to C when has(6); to None;
        initial mode None {{}} mode A {{}} mode B {{}} mode C {{}} }})",
      masks.size(), fmt::join(masks, ", "), masks.size() - 1);
  smc::CheckRequest request = requirements_request(model, "requirement r: " + sentence + ";");
  request.horizons = {static_cast<std::uint32_t>(masks.size() - 1)};
  request.goal.precision.runs = 1;
  request.lanes = 0;
  return check(request).tally.statistics.counts.successes == 1;
}

TEST(Sentences, MeanWhatTheySay) {
  struct Case {
    const char* sentence;
    std::vector<const char*> good, bad;
  };
  for (const Case& c : std::initializer_list<Case>{
           {"always a", {"a a"}, {"a - a"}},
           {"never a", {"- b"}, {"- a -"}},
           {"never !a || b", {"a a"}, {"a ab", "a -"}},
           {"always !a && b", {"b b"}, {"b ab", "b -"}},
           {"eventually a", {"- - a -"}, {"- -"}},
           {"eventually a within 2 s", {"- - a"}, {"- - - a"}},
           {"eventually a for 1 s", {"a - a a -", "- a"}, {"a - a -"}},
           {"a settles", {"a - a a"}, {"a a -"}},
           {"a settles within 2 s", {"a - a a"}, {"a a - a"}},
           {"a holds for 2 s", {"a a a -"}, {"a a - a", "- a a a"}},
           {"whenever a then b within 2 s", {"a - b", "ab -", "-"}, {"a - - b", "a b a -"}},
           {"whenever a then eventually b", {"a - - - b -"}, {"b a -"}},
           {"whenever a then b for 1 s", {"- ab b -"}, {"- ab -", "a b b"}},
           {"whenever a then b within 1 s for 1 s", {"a b b -"}, {"a b - b b", "a - b b"}},
           {"a only after b", {"- b - a", "- -", "ab"}, {"a b", "- a"}},
           {"sequence A, B, C", {"- A A B C -", "- B -"}, {"- A C", "- A B -", "- A B A B C", "- A B"}},
           {"sequence A, B within 2 s", {"- A A B"}, {"- A A A B"}},
           {"sequence A, B, A within 2 s", {"- B -"}, {"- A B B A"}},
           {"before c, sequence A, B, A within 2 s", {"- A Bc A"}, {"- A Bc B A"}},
           {"in mode A, a holds for 2 s", {"- Aa - Aa Aa Aa A"}, {"- Aa A", "- Aa - Aa Aa A"}},
           {"in mode A, eventually a for 1 s", {"- A Aa Aa -"}, {"- A Aa a"}},
           {"in mode A, always a", {"- Aa - Aa"}, {"- Aa A -"}},
           {"in mode A, eventually a", {"- A Aa A -", "- -"}, {"- A a", "- Aa - A -"}},
           {"in mode A, whenever a then b within 1 s", {"a - Aa b"}, {"- Aa - b"}},
           {"in mode A, a settles", {"- A Aa -"}, {"- Aa A a"}},
           {"after o, never a", {"a o -"}, {"- oa -", "o - a"}},
           {"after 2 s, always a", {"- - a a"}, {"a a - a"}},
           {"after o, eventually a within 1 s", {"- - o a o -", "-"}, {"a o - a"}},
           {"before c, never a", {"- ca a"}, {"a c", "- a"}},
           {"before c, eventually a", {"- a c"}, {"- c a", "- -"}},
           {"between o and c, never a", {"a o c a", "oca a"}, {"o a c", "o c o a"}},
           {"between o and c, a only after b", {"a o b a c a"}, {"o b c o a", "b o a"}}}) {
    for (const char* trace_text : c.good)
      EXPECT_TRUE(satisfies(trace_text, c.sentence)) << c.sentence << " on " << trace_text;
    for (const char* trace_text : c.bad)
      EXPECT_FALSE(satisfies(trace_text, c.sentence)) << c.sentence << " on " << trace_text;
  }
}

}  // namespace
}  // namespace assay::test
