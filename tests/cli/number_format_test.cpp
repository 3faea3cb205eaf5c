#include <gtest/gtest.h>

#include <cmath>

#include "campaign/option_value.h"
#include "kernel/support/diagnostic.h"
#include "report/text/number_format.h"

namespace assay::cli {
namespace {

TEST(Figures, AnIntervalIsRoundedOutwards) {
  EXPECT_EQ(stats::to_string(stats::Interval{0.28069, 0.29871}), "[0.2806, 0.2988]");
  EXPECT_EQ(stats::to_string(stats::Interval{0, 3.7401e-9}), "[0, 3.75e-09]");
  EXPECT_EQ(stats::to_string(stats::Interval{0.99999996, 1}), "[0.99999996, 1]");
  EXPECT_EQ(stats::to_string(stats::Interval{1234567.8, INFINITY}), "[1234560, infinity]");
}

TEST(Figures, ConfidenceIsNeverRoundedUp) {
  EXPECT_EQ(stats::format_confidence(0.95), "95%");
  EXPECT_EQ(stats::format_confidence(0.999999999), "99.9999999%");
}

TEST(Typed, WholeNumbersAreDecimalAndExact) {
  const auto whole = [](const char* text) {
    return campaign::OptionValue{"--n", text}.as_integer(0, UINT64_MAX);
  };
  EXPECT_EQ(whole("010"), 10);
  EXPECT_EQ(whole("2.5e6"), 2'500'000);
  EXPECT_EQ(whole("1_000"), 1000);
  EXPECT_EQ(whole("18446744073709551615"), UINT64_MAX);
  for (const char* bad : {"-1", "1.5", "nan", "inf", "", "1e19", "18446744073709551616", "7x"})
    EXPECT_THROW(whole(bad), InputError) << bad;
}

TEST(Typed, DurationsHaveUnitsOrColons) {
  const auto seconds = [](const char* text) {
    return campaign::OptionValue{"--t", text}.as_duration().count();
  };
  EXPECT_EQ(seconds("90"), 90);
  EXPECT_EQ(seconds("0.5s"), 0.5);
  EXPECT_EQ(seconds("1h30m"), 5400);
  EXPECT_EQ(seconds("2D"), 172'800);
  EXPECT_EQ(seconds("8:00:30"), 28'830);
  for (const char* bad : {"", "0", "-1h", "8:00", "1h30", "1.2.3s", "soon"})
    EXPECT_THROW(seconds(bad), InputError) << bad;
}

}  // namespace
}  // namespace assay::cli
