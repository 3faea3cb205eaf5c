#include <gmock/gmock.h>

#include "kernel/support/diagnostic.h"
#include "tests/support/verifying.h"

namespace assay::test {
namespace {

using testing::HasSubstr;
using verify::EngineKind;
using verify::SearchLimit;
using verify::UnknownReason;
using verify::VerificationResult;
using verify::VerificationVerdict;

const std::string counter = ticking("input go : bool; var n : int in [0, 5];", "if (go) n = (n + 1) % 6;");

class EachEngine : public testing::TestWithParam<EngineKind> {
 protected:
  static VerificationResult ask(const std::string& model, const std::string& property,
                                std::vector<std::string> assumptions = {}) {
    return verified(model, property,
                    {GetParam(), std::move(assumptions),
                     GetParam() == EngineKind::Explicit ? std::nullopt : std::optional(12)});
  }
};

INSTANTIATE_TEST_SUITE_P(Verify, EachEngine,
                         testing::Values(EngineKind::Explicit, EngineKind::Bmc, EngineKind::Induction),
                         [](const auto& engine) { return std::string(name_of(engine.param)); });

TEST_P(EachEngine, FindsAShortestCounterexample) {
  const std::vector<std::pair<const char*, std::size_t>> cases{{"n > 0", 0},
                                                               {"G n < 4", 4},
                                                               {"G<=9 min(n, 7) < 4", 4},
                                                               {"G (n == 2 -> X n == 3)", 3},
                                                               {"F<=3 n == 1", 3},
                                                               {"G last(n, 2) < 3", 5},
                                                               {"G !duration(n == 1, 3 ticks)", 4},
                                                               {"n < 2 W n == 3", 2},
                                                               {"G (go -> F[1,2] !go)", 3}};
  for (const auto& [property, steps] : cases) {
    const VerificationResult outcome = ask(counter, property);
    EXPECT_EQ(outcome.verdict, VerificationVerdict::Violated) << property;
    EXPECT_EQ(steps_of(outcome), steps) << property;
  }
}

TEST_P(EachEngine, RefutesLivenessByAFairLasso) {
  EXPECT_TRUE(ask(counter, "F n == 3").witness->loop_start);
  const VerificationResult fair = ask(counter, "F G n > 0", {"G F go"});
  ASSERT_EQ(fair.verdict, VerificationVerdict::Violated);
  EXPECT_GE(fair.witness->steps.size() - *fair.witness->loop_start, 6);
  EXPECT_EQ(ask(counter, "G F n == 3", {"G F go"}).verdict,
            GetParam() == EngineKind::Explicit ? VerificationVerdict::Holds : VerificationVerdict::Unknown);
}

TEST_P(EachEngine, ProvesWhatIsBoundedAndFindsExamples) {
  EXPECT_EQ(ask(counter, "G<=3 n < 4").verdict, VerificationVerdict::Holds);
  EXPECT_EQ(ask(counter, "E [ F<=3 n == 4 ]").verdict, VerificationVerdict::Violated);
  const VerificationResult example = ask(counter, "E [ F n == 4 ]");
  EXPECT_EQ(example.verdict, VerificationVerdict::Holds);
  EXPECT_EQ(steps_of(example), 4);
}

TEST_P(EachEngine, NeverSaysHoldsWhileAFaultIsReachable) {
  const std::string model =
      ticking("input go : bool; var n : int in [0, 3]; var calm : bool = true;", "if (go) n += 1;");
  for (const char* property : {"G n <= 3", "X calm", "E [ F n == 1 ]"}) {
    const VerificationResult outcome = ask(model, property);
    EXPECT_EQ(outcome.unknown_reason, UnknownReason::Fault) << property;
    EXPECT_EQ(steps_of(outcome), 4) << property;
    EXPECT_THAT(outcome.message, HasSubstr("'n' would become 4"));
  }
  EXPECT_EQ(ask(model, "G !fault").verdict, VerificationVerdict::Violated);
  EXPECT_NE(ask(model, "G (fault -> n == 3)").unknown_reason, UnknownReason::Fault);
  const std::string doomed = ticking("var n : int in [0, 3]; var done : bool;", "n += 1;");
  for (const char* owing :
       {"F (done && !fault)", "F<=9 (done && !fault)", "(G (n == 3 -> X X done)) && (G (fault -> n == 3))"})
    EXPECT_EQ(ask(doomed, owing).unknown_reason, UnknownReason::Fault) << owing;
}

TEST_P(EachEngine, ACounterexampleMustBeAbleToKeepTheAssumptions) {
  EXPECT_NE(ask(counter, "G n < 2", {"G n < 2"}).verdict, VerificationVerdict::Violated);
  const std::string doomed =
      ticking("input go : bool; var n : int in [0, 9];", "if (go || n > 0) n = min(n + 1, 9);");
  EXPECT_NE(ask(doomed, "G n == 0", {"G n < 4"}).verdict, VerificationVerdict::Violated);
  EXPECT_EQ(ask(counter, "G n < 2", {"n == 1"}).unknown_reason, UnknownReason::Vacuous);
}

TEST_P(EachEngine, AConditionWithNoValueIsAnErrorOnlyWhereItMatters) {
  EXPECT_EQ(ask(counter, "G<=4 (n == 1 -> X 6 / n > 2)").verdict, VerificationVerdict::Holds);
  const VerificationResult outcome = ask(counter, "G 6 / (n - 2) != 1");
  EXPECT_EQ(outcome.unknown_reason, UnknownReason::Error);
  EXPECT_THAT(outcome.message, HasSubstr("divided by zero"));
}

TEST_P(EachEngine, TakesEveryMoveOfAPrismModelThatHasAChance) {
  const std::string model = R"(dtmc
    module a x : [0..3]; [tick] x < 3 -> 0.5 : (x' = x + 1) + 0.5 : true + 0 : (x' = 3); endmodule
    module b y : [0..3]; [tick] true -> (y' = x); endmodule)";
  EXPECT_EQ(steps_of(ask(model, R"(G !"deadlock")")), 3);
  EXPECT_THAT(ask(model, "E [ F y = 2 ]").trace_text, HasSubstr("3: [tick]"));
  EXPECT_EQ(ask(model, "A [ X x < 2 ]").verdict, VerificationVerdict::Holds);
  const VerificationResult overflow =
      ask("dtmc module a x : [0..2]; [] true -> (x' = x + 1); endmodule", "G x >= 0");
  EXPECT_EQ(overflow.unknown_reason, UnknownReason::Error);
  EXPECT_THAT(overflow.message, HasSubstr("model.prism:1:"));
}

TEST(Explicit, StoresNoInputThatNothingReadsLater) {
  const std::string model =
      ticking("input noise : int in [0, 99]; var n : int in [0, 9];", "n = (n + noise) % 10;");
  const VerificationResult outcome = verified(model, "G (n < 10 || noise == 7)");
  EXPECT_EQ(outcome.statistics.states, 10);
  EXPECT_EQ(outcome.statistics.transitions, 1000);
}

TEST(Explicit, ASpentBudgetGivesUnknownWithWhatWasCovered) {
  const std::string cube =
      ticking("input i : int in [0, 2]; var d : int[3] in [0, 59];", "d[i] = (d[i] + 1) % 60;");
  EXPECT_EQ(verified(cube, "G d[0] < 60").statistics.states, 60 * 60 * 60);
  const VerificationResult shallow = verified(cube, "G d[0] < 60", {.depth = 3});
  EXPECT_EQ(shallow.limit, SearchLimit::Depth);
  EXPECT_EQ(shallow.statistics.states, 20);  // 6 choose 3.
  const VerificationResult small = verified(cube, "G d[0] < 60", {.memory = 1U << 20U});
  EXPECT_EQ(small.limit, SearchLimit::Memory);
  EXPECT_THAT(small.reason(), HasSubstr("states are covered"));
}

TEST(Explicit, RefusesAnInfiniteModelByTheNameOfItsVariable) {
  const std::string noisy = ticking("input gust : double in [0, 1]; var x : double;", "x = gust;");
  EXPECT_THAT(
      [&] { verified(noisy, "G x < 2", {EngineKind::Explicit}); },
      testing::ThrowsMessage<InputError>(testing::AllOf(HasSubstr("'gust'"), HasSubstr("engine induction"))));
  const std::string endless = ticking("var count : int;", "count += 1;");
  EXPECT_THAT(verified(endless, "G count >= 0", {EngineKind::Explicit}).message,
              HasSubstr("'count' takes more than"));
  EXPECT_EQ(verified(endless, "G count >= 0").engine, EngineKind::Induction);
}

TEST(Induction, ProvesWhatNoBoundedSearchCan) {
  const std::string filter = ticking("input u : double in [0, 1]; var y : double;", "y = 0.5 * y + u;");
  const VerificationResult proof = verified(filter, "G y <= 2");
  EXPECT_EQ(proof.verdict, VerificationVerdict::Holds);
  EXPECT_EQ(proof.engine, EngineKind::Induction);
  EXPECT_FALSE(proof.used_exact_reals);
  EXPECT_EQ(steps_of(verified(filter, "G y < 1.9")), 5);  // 2 - 2^(1 - n) is the most after n steps.
  EXPECT_EQ(verified(filter, "G y <= 2", {EngineKind::Bmc, {}, 8}).limit, SearchLimit::Depth);
}

TEST(Induction, ANormalDrawHasNoEnd) {
  EXPECT_EQ(verified(ticking("var far : bool;", "far = normal(0, 1) > 50;"), "G !far").verdict,
            VerificationVerdict::Violated);
}

TEST(Induction, UsesWhatItHasProvedToRuleOutFaults) {
  const std::string model =
      ticking("input up : bool; var a : int; var b : int;", "if (up && a < 1000000) { a += 1; b += 1; }");
  EXPECT_EQ(verified(model, "G (a == b && a >= 0 && a <= 1000000)", {EngineKind::Induction}).verdict,
            VerificationVerdict::Holds);
  const VerificationResult overflowing =
      verified(ticking("var n : int;", "n += 1;"), "G n >= 0", {EngineKind::Induction, {}, 5});
  EXPECT_EQ(overflowing.verdict, VerificationVerdict::Unknown);
  EXPECT_EQ(overflowing.unproved, verify::UnprovedCondition::FaultFreedom);
}

}  // namespace
}  // namespace assay::test
