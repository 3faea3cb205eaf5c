// Random numbers and the main loop of the baselines: simulators that are each written for just one model.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numbers>

#ifdef __BMI2__
#include <immintrin.h>
#endif

/// 256 layers of equal area under a falling density, for the ziggurat method.
struct Layers {
  template <class Density, class Inverse>
  Layers(double edge, double tail_area, Density density, Inverse inverse) {
    const double area = edge * density(edge) + tail_area;
    x[0] = area / density(edge);
    x[1] = edge;
    for (int i = 2; i < 256; ++i) x[i] = inverse(area / x[i - 1] + density(x[i - 1]));
    for (int i = 0; i <= 256; ++i) y[i] = density(x[i]);
  }

  std::array<double, 257> x{}, y{};
};

constexpr double exp_edge = 7.69711747013105, normal_edge = 3.654152885361009;
inline const Layers exp_layers(
    exp_edge, std::exp(-exp_edge), [](double x) { return std::exp(-x); },
    [](double y) { return -std::log(y); });
inline const Layers normal_layers(
    normal_edge, std::sqrt(std::numbers::pi / 2) * std::erfc(normal_edge / std::numbers::sqrt2),
    [](double x) { return std::exp(-x * x / 2); }, [](double y) { return std::sqrt(-2 * std::log(y)); });

/// A random word is below this with probability p.
constexpr std::uint64_t threshold(double p) { return static_cast<std::uint64_t>(p * 0x1p64); }

/// One of the bits that are set. Each is equally likely, given 32 random bits.
inline std::uint64_t any_member(std::uint64_t set, std::uint32_t random) {
  std::uint64_t rank = static_cast<std::uint64_t>(std::popcount(set)) * random >> 32;
#ifdef __BMI2__
  return _pdep_u64(std::uint64_t{1} << rank, set);
#else
  for (; rank > 0; --rank) set &= set - 1;
  return set & -set;
#endif
}

/// xoshiro256++, one stream for the whole program.
struct Rng {
  std::uint64_t next() {
    const std::uint64_t out = std::rotl(a + d, 23) + a;
    const std::uint64_t t = b << 17;
    c ^= a, d ^= b, b ^= c, a ^= d, c ^= t, d = std::rotl(d, 45);
    return out;
  }
  static double fraction(std::uint64_t bits) {
    return static_cast<double>(static_cast<std::int64_t>(bits >> 11)) * 0x1p-53;
  }

  bool chance(double p) { return next() < threshold(p); }
  int below(int n) {
    return static_cast<int>(static_cast<__uint128_t>(next()) * static_cast<std::uint64_t>(n) >> 64);
  }
  double uniform() { return fraction(next()); }

  [[gnu::always_inline]] double exponential() {
    const auto& [xs, ys] = exp_layers;
    for (double base = 0;;) {
      const std::uint64_t bits = next();
      const std::uint64_t i = bits & 255;
      const double x = fraction(bits) * xs[i];
      if (x < xs[i + 1]) [[likely]]
        return base + x;
      if (i == 0) {
        base += exp_edge;
      } else if (ys[i] + uniform() * (ys[i + 1] - ys[i]) < std::exp(-x)) {
        return base + x;
      }
    }
  }

  [[gnu::always_inline]] double normal() {
    const auto& [xs, ys] = normal_layers;
    while (true) {
      const std::uint64_t bits = next();
      const std::uint64_t i = bits & 255;
      const double x = static_cast<double>(static_cast<std::int64_t>(bits) >> 11) * 0x1p-52 * xs[i];
      if (std::fabs(x) < xs[i + 1]) [[likely]]
        return x;
      while (i == 0) {
        const double t = exponential() / normal_edge;
        if (2 * exponential() >= t * t) return std::copysign(normal_edge + t, x);
      }
      if (ys[i] + uniform() * (ys[i + 1] - ys[i]) < std::exp(-x * x / 2)) return x;
    }
  }

  std::uint64_t a = 0x9e3779b97f4a7c15, b = 0xbf58476d1ce4e5b9, c = 0x94d049bb133111eb,
                d = 0x2545f4914f6cdd1d;
};

/// `Run` makes one run, adds up its steps and returns its verdict. The one argument is the number of runs.
template <bool (*Run)(Rng&, long&)>
[[gnu::flatten]] int measure(int count, char** arguments) {
  const long runs = count == 2 ? std::strtol(arguments[1], nullptr, 10) : 1;
  Rng rng;
  long hits = 0;
  long steps = 0;
  for (long i = 0; i < runs; ++i) hits += Run(rng, steps);
  std::printf("{\"estimate\": %.8g, \"steps\": %ld}\n", static_cast<double>(hits) / static_cast<double>(runs),
              steps);
  return 0;
}
