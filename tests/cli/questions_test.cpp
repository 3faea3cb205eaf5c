#include <cmath>
#include <numbers>

#include "tests/support/program.h"

namespace assay::test {
namespace {

/// What plain runs answer beside an estimate: thresholds, expressions, filters and distributions.
class Questions : public Program {
 protected:
  Questions() {
    scratch.write("coin.prism",
                  "dtmc const double p = 0.3; module m s : [0..2]; [] s=0 -> p : (s'=1) + 1-p : (s'=2); "
                  "endmodule rewards s=0 : 2; endrewards");
    scratch.write("decay.prism",
                  "ctmc module m gone : bool; [] !gone -> 2 : (gone'=true); endmodule "
                  "rewards !gone : 3; endrewards");
    // From x, it gets to 4 before 0 with the chance x/4.
    scratch.write("walk.prism",
                  "dtmc module m x : [0..4]; [] x>0 & x<4 -> 0.5 : (x'=x+1) + 0.5 : (x'=x-1); endmodule "
                  "init x>0 & x<4 endinit");
  }

  Finished ask(const std::string& model, const std::string& property, const std::string& options = "") const {
    return shell("assay check " + model + ".prism --seed 1 --confidence 0.9999 --json --property '" +
                 property + "' " + options);
  }
  Json answer(const std::string& model, const std::string& property, const std::string& options = "") const {
    return ask(model, property, options).json().at("results").at(0);
  }
  std::pair<int, Json> verdict(const std::string& property, const std::string& options = "") const {
    const Finished finished = ask("coin", property, options);
    return {finished.status, finished.json().at("results").at(0).at("verdict")};
  }
  static std::pair<int, Json> is(int status, const char* word) { return {status, word}; }
};

TEST_F(Questions, AThresholdHoldsIsViolatedOrStaysUndecided) {
  EXPECT_EQ(verdict("P>=0.29 [ F s=1 ]"), is(0, "holds"));
  EXPECT_EQ(verdict("P<0.31 [ F s=1 ]"), is(0, "holds"));
  EXPECT_EQ(verdict("P<=0.29 [ F s=1 ]"), is(1, "violated"));
  EXPECT_EQ(verdict("P>=0.3 [ F s=1 ]", "--runs 1e5"), is(3, "undecided"));
  EXPECT_EQ(verdict("R<=2.5 [ C<=1 ]"), is(0, "holds"));
  EXPECT_LE(answer("coin", "P>=0.01 [ F s=1 ]")["runs"], 128);
}

TEST_F(Questions, SamplingRefutesCertaintyButNeverConfirmsIt) {
  EXPECT_EQ(verdict("P>=1 [ F s=1 ]"), is(1, "violated"));
  EXPECT_EQ(verdict("P>0 [ F s=1 ]"), is(0, "holds"));
  EXPECT_EQ(verdict("P>=1 [ F s>0 ]", "--method sample"), is(3, "undecided"));
  EXPECT_THAT(ask("coin", "P>=1 [ F s>0 ]", "--method sample").err, HasSubstr("`assay verify` can"));
}

TEST_F(Questions, OneInfinityDoesNotCancelAnother) {
  const Json ratio = answer("coin", "R=? [ F s=1 ] / R=? [ F s=2 ]");
  EXPECT_TRUE(ratio["estimate"].is_null());
  EXPECT_NE(ratio["lower"], 1);
}

TEST_F(Questions, AnOptionThatHasNoEffectIsPointedOut) {
  EXPECT_THAT(ask("coin", "P>0.1 [ F s=1 ]", "--distribution").err, HasSubstr("has no distribution"));
  EXPECT_THAT(ask("coin", "R<3 [ C<=1 ]", "--indifference 0.1").err, HasSubstr("has no effect"));
}

TEST_F(Questions, SprtDecidesSoonerAndNeedsRoom) {
  const Json sprt = answer("coin", "P>=0.29 [ F s=1 ]", "--indifference 0.01");
  EXPECT_EQ(sprt["method"], "sprt");
  EXPECT_EQ(sprt["verdict"], "holds");
  EXPECT_LT(sprt["runs"], answer("coin", "P>=0.29 [ F s=1 ]")["runs"]);
  EXPECT_THAT(ask("coin", "P>=0.99 [ F s=1 ]", "--indifference 0.01").err, HasSubstr("reaches 0 or 1"));
}

TEST_F(Questions, ClassicalBoundsHaveTheirTextbookSizes) {
  const std::string check = "assay check coin.prism --property 'P=? [ F s=1 ]' --seed 1 --method ";
  const Json okamoto = results_of(check + "okamoto").at(0);
  EXPECT_EQ(okamoto["runs"], std::ceil(std::log(2 / 0.05) / (2 * 0.01 * 0.01)));
  EXPECT_NEAR(okamoto["upper"].get<double>() - okamoto["lower"].get<double>(), 0.02, 1e-6);
  EXPECT_EQ(results_of(check + "clopper-pearson").at(0)["runs"], 9701);
}

TEST_F(Questions, ArithmeticOverQueriesCarriesTheirBounds) {
  const Json odds = answer("coin", "P=? [ F s=1 ] / P=? [ F s=2 ]", "--runs 1e5");
  expect_within(odds, 3.0 / 7);
  EXPECT_LT(odds["upper"].get<double>() - odds["lower"].get<double>(), 0.03);
  EXPECT_EQ(odds["terms"].size(), 2);
  EXPECT_EQ(answer("coin", "1 / P=? [ F false ]")["upper"], "infinity");
  EXPECT_EQ(verdict("P>0.2 [ F s=1 ] & !(P>0.4 [ F s=1 ])"), is(0, "holds"));
}

TEST_F(Questions, SeveralInitialStatesAreAFamilyOfPoints) {
  const Json each = ask("walk", "P=? [ F x=4 ]").json()["results"];
  ASSERT_EQ(each.size(), 3);
  for (int x = 1; const Json& result : each) {
    EXPECT_EQ(result["initial_state"], "x=" + std::to_string(x));
    expect_within(result, x++ / 4.0);
  }
  expect_within(answer("walk", R"(filter(min, P=? [ F x=4 ], "init"))"), 0.25);
  expect_within(answer("walk", R"(filter(sum, P=? [ F x=4 ], "init"))"), 1.5);
  expect_within(answer("walk", R"(P=? [ F x=4 {"init"}{max} ])"), 0.75);
  EXPECT_EQ(answer("walk", R"(filter(count, P>0.4 [ F x=4 ], "init"))")["estimate"], 2);
  EXPECT_EQ(answer("walk", R"(filter(forall, P>0.4 [ F x=4 ], "init"))")["verdict"], "violated");
  EXPECT_THAT(ask("walk", "filter(min, P=? [ F x=4 ], x=0)", "--runs 10").err,
              HasSubstr("cannot be sampled"));
}

TEST_F(Questions, OneBandCoversTheWholeCurveAndItsQuantiles) {
  const Json found = answer("decay", "P=? [ F<=2 gone ]",
                            "--runs 1e5 --quantile 0.5 --quantile 0.99 --out d.h5")["distribution"];
  EXPECT_GT(found["curve"].size(), 100);
  EXPECT_LT(found["margin"], 0.008);
  for (const Json& point : found["curve"]) expect_within(point, 1 - std::exp(-2 * point["to"].get<double>()));
  expect_within(found["quantiles"][0], std::numbers::ln2 / 2);
  EXPECT_EQ(found["quantiles"][1]["upper"], "infinity");  // Only 98% decay in time.
  EXPECT_THAT(shell("h5ls -r d.h5").out, AllOf(HasSubstr("/distribution/"), HasSubstr("/quantiles/")));
  EXPECT_EQ(shell("assay status d.h5 --json").json()["results"][0]["distribution"], found);
}

TEST_F(Questions, ARewardHasAHistogram) {
  const Json found = answer("decay", "R=? [ F gone ]", "--runs 1e5 --distribution")["distribution"];
  for (const Json& quantile : found["quantiles"])
    expect_within(quantile, -1.5 * std::log(1 - quantile["level"].get<double>()));
  int runs = 0;
  for (const Json& bin : found["curve"]) runs += bin["count"].get<int>();
  EXPECT_EQ(runs, 100'000);
}

TEST_F(Questions, AGoalThatWouldTakeDaysSaysSoAtTheStart) {
  EXPECT_THAT(ask("coin", "P=? [ F s=1 ]", "--runs 1e15 --time-limit 4s").err, HasSubstr("days"));
}

}  // namespace
}  // namespace assay::test
