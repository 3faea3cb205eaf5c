#include "kernel/simulation/random_stream.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "kernel/ir/elementary.h"

namespace assay::simulation {
namespace {

/// A stream whose first word is `first`. xoshiro128++ begins with rotl(s0 + s3, 7) + s0.
RandomStream starting_with(std::uint32_t first, std::mt19937& random) {
  const auto any = [&] { return static_cast<std::uint32_t>(random()); };
  const std::uint32_t s0 = any();
  return RandomStream({s0, any(), any(), std::rotr(first - s0, 7) - s0});
}

TEST(Stream, BeginsWithPhiloxOfTheSeedAndTheRun) {
  // The published known answer of Philox4x32-10 for a zero key and counter.
  EXPECT_EQ(RandomStream(0, 0).state(),
            (RandomStream::Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_NE(RandomStream(0, 1).state(), RandomStream(1, 0).state());
}

TEST(Stream, GoesOnAsXoshiro) {
  RandomStream stream({1, 2, 3, 4});
  EXPECT_EQ(stream.word(), (5U << 7U) + 1);
  EXPECT_EQ(stream.state(), (RandomStream::Words{7, 0, 1026, 6U << 11U}));
}

TEST(Stream, AProbabilityOfOneInABillionIsNotRoundedToWholeWords) {
  // It is 4.2949... words: four are always under it, and the fifth that share of the time.
  const std::array threshold{1e-9};
  std::mt19937 random(1);
  EXPECT_EQ(starting_with(3, random).count_passed_thresholds(threshold), 0);
  EXPECT_EQ(starting_with(5, random).count_passed_thresholds(threshold), 1);
  int under = 0;
  for (int i = 0; i < 100'000; ++i)
    under += starting_with(4, random).count_passed_thresholds(threshold) == 0 ? 1 : 0;
  EXPECT_NEAR(under / 1e5, 1e-9 * 0x1p32 - 4, 0.007);
}

TEST(Stream, AWordOnTheBorderOfTwoChoicesIsSharedBetweenThem) {
  std::mt19937 random(1);
  int first = 0;
  for (int i = 0; i < 100'000; ++i) first += starting_with(0x5555'5555, random).uniform_below(3) == 0 ? 1 : 0;
  EXPECT_NEAR(first / 1e5, 1.0 / 3, 0.007);
}

TEST(Stream, ASureChoiceDrawsNothing) {
  RandomStream stream(1, 2);
  EXPECT_EQ(stream.uniform_below(1), 0);
  EXPECT_EQ(stream.count_passed_thresholds(std::array{0.0, 1.0}), 1);
  EXPECT_EQ(stream.state(), RandomStream(1, 2).state());
}

TEST(Elementary, FunctionsAgreeWithTheStandardLibrary) {
  RandomStream stream(1, 0);
  for (int i = 0; i < 20'000; ++i) {
    const double u = stream.uniform();
    const double x = std::ldexp(u, static_cast<int>(stream.uniform_below(60)) - 30);
    const double y = 20 * stream.uniform() - 10;
    ASSERT_NEAR(elementary::quick_logarithm(u), std::log(u), -1e-15 * std::log(u)) << u;
    ASSERT_NEAR(elementary::logarithm(x), std::log(x), 5e-16 * std::abs(std::log(x))) << x;
    ASSERT_NEAR(elementary::power(x, y), std::pow(x, y), 5e-16 * std::pow(x, y)) << x << ' ' << y;
  }
}

}  // namespace
}  // namespace assay::simulation
