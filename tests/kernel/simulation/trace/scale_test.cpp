#include "kernel/simulation/trace/axis_scale.h"

#include <gmock/gmock.h>

#include <cmath>

namespace assay::trace {
namespace {

using testing::DoubleEq;
using testing::ElementsAre;

TEST(Scale, HasRoundTicks) {
  EXPECT_THAT((AxisScale{0.03, 0.97}.ticks(5)),
              ElementsAre(DoubleEq(0.2), DoubleEq(0.4), DoubleEq(0.6), DoubleEq(0.8)));
  EXPECT_THAT((AxisScale{0, 2}.ticks(10, 1)), ElementsAre(0, 1, 2));
}

TEST(Scale, IsLogarithmicOverManyPowersOfTen) {
  const AxisScale scale = AxisScale::covering(std::vector{1e-9, 0.0, 1e-3});
  EXPECT_TRUE(scale.is_logarithmic);
  EXPECT_NEAR(scale.position(1e-6), 0.5, 1e-12);
  EXPECT_EQ(scale.position(0), 0);
  EXPECT_FALSE(AxisScale::covering(std::vector{1e-9, -1.0, 1e-3}).is_logarithmic);
}

TEST(Scale, HasRoomForASingleValueAndPassesOverInfinity) {
  for (const double value : {0.0, 1.0, -3e200}) {
    const AxisScale scale = AxisScale::covering(std::vector{value, HUGE_VAL, std::nan("")});
    EXPECT_LT(scale.least, scale.greatest);
    EXPECT_LE(scale.least, value);
    EXPECT_LT(scale.position(value), 1);
    EXPECT_EQ(scale.position(HUGE_VAL), 1);
  }
}

}  // namespace
}  // namespace assay::trace
