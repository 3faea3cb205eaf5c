#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "kernel/ir/operators.h"

namespace assay::ir {
namespace {

/// The oracle is the C library in extended precision.
double ulps_between(double got, long double truth) {
  const double size = std::abs(static_cast<double>(truth));
  return static_cast<double>(std::abs(got - truth) / (std::nextafter(size, infinity) - size));
}

TEST(Elementary, FunctionsAreWithinAFewUnitsInTheLastPlace) {
  struct Case {
    const char* name;
    UnaryOp op;
    long double (*truth)(long double);
    double largest;
    bool takes_negatives = true;
  };
  std::mt19937_64 random(1);
  for (const Case& c :
       {Case{"sin", UnaryOp::Sin, sinl, 1e11}, Case{"cos", UnaryOp::Cos, cosl, 1e11},
        Case{"tan", UnaryOp::Tan, tanl, 1e11}, Case{"atan", UnaryOp::Atan, atanl, 1e30},
        Case{"exp", UnaryOp::Exp, expl, 700}, Case{"log", UnaryOp::Log, logl, 1e300, false}}) {
    for (int i = 0; i < 20'000; ++i) {
      const double top = i % 2 == 0 ? std::log(c.largest) : 2;
      const double size = std::exp(std::uniform_real_distribution<double>(-12, top)(random));
      const double x = c.takes_negatives && i % 3 == 0 ? -size : size;
      ASSERT_LE(ulps_between(*apply(c.op, Type::Real, x), c.truth(x)), 4) << c.name << ' ' << x;
    }
  }
}

TEST(Elementary, FunctionsOfTwoRealsAreToo) {
  std::mt19937_64 random(2);
  std::uniform_real_distribution<double> draw(-20, 20);
  for (int i = 0; i < 20'000; ++i) {
    const double a = draw(random);
    const double b = draw(random);
    ASSERT_LE(ulps_between(*apply(BinaryOp::Atan2, Type::Real, a, b), atan2l(a, b)), 4) << a << ' ' << b;
    ASSERT_LE(ulps_between(*apply(BinaryOp::Power, Type::Real, std::abs(a), b), powl(std::abs(a), b)), 4)
        << a << ' ' << b;
  }
}

TEST(Elementary, Atan2KnowsTheAxes) {
  for (const double y : {-1.0, 0.0, 1.0}) {
    for (const double x : {-1.0, 0.0, 1.0})
      EXPECT_DOUBLE_EQ(*apply(BinaryOp::Atan2, Type::Real, y, x), std::atan2(y, x)) << y << ' ' << x;
  }
}

}  // namespace
}  // namespace assay::ir
