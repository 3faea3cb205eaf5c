// What is true of no run, or is never put to the test, is not passed off as proved.

#include <gmock/gmock.h>

#include "tests/support/verifying.h"

namespace assay::test {
namespace {

using verify::EngineKind;
using verify::VerificationVerdict;

const std::string filter =
    ticking("input u : double ~ normal(0, 1); var y : double; var n : int in [0, 1000]; var late : bool;",
            "y = 0.5 * y + sat(u, -1, 1); late = time > 5; if (n < 1000 && y < 9) n += 1;");

TEST(Vacuity, AssumptionsThatNoRunIsShownToMeetProveNothing) {
  // Every run breaks it at step 100, which is past Z3's depth.
  const verify::VerificationResult deep =
      verified(filter, "G n <= 100", {EngineKind::Induction, {"G n < 100"}, 10});
  EXPECT_EQ(deep.verdict, VerificationVerdict::Unknown);
  EXPECT_THAT(deep.reason(), testing::HasSubstr("no run is shown to meet the assumptions"));
  EXPECT_EQ(verified(filter, "G n <= 100", {.assumptions = {"G n < 3"}}).unknown_reason,
            verify::UnknownReason::Vacuous);
}

TEST(Vacuity, AnAssumptionThatHasNoValueIsAnError) {
  const std::string model =
      ticking("input u : bool; var n : int in [0, 3]; var zero : int in [0, 1];", "n = u ? 1 : 0;");
  for (const EngineKind engine : {EngineKind::Explicit, EngineKind::Induction}) {
    for (const char* assumed : {"G 10 % zero == 77", "10 % zero == 77"})
      EXPECT_EQ(verified(model, "G n < 2", {engine, {assumed}}).unknown_reason, verify::UnknownReason::Error)
          << assumed;
  }
}

TEST(Vacuity, ARunThatNeverRepeatsAStateMeetsThemToo) {
  // The clock goes on for ever, and so does the run in which u is always 0.
  for (const char* assumed : {"G abs(u) <= 0.25", "G (abs(u) <= 0.25 && (late -> u <= 0))"})
    EXPECT_EQ(verified(filter, "G abs(y) <= 0.51", {.assumptions = {assumed}}).verdict,
              VerificationVerdict::Holds)
        << assumed;
}

TEST(Vacuity, ATriggerThatCannotOccurIsReported) {
  const std::string model = ticking("input u : bool; var n : int in [0, 3];", "n = u ? 1 : 0;");
  for (const EngineKind engine : {EngineKind::Explicit, EngineKind::Induction}) {
    EXPECT_EQ(verified(model, "G (n == 3 -> u)", {engine}).is_triggered, false);
    EXPECT_EQ(verified(model, "G (n == 1 -> u)", {engine}).is_triggered, true);
    EXPECT_EQ(verified(model, "G (n == 1 -> u)", {engine, {"G !u"}}).is_triggered, false);
    EXPECT_EQ(verified(model, "G n < 2", {engine}).is_triggered, std::nullopt);
  }
}

}  // namespace
}  // namespace assay::test
