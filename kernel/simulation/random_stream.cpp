#include "kernel/simulation/random_stream.h"

#include <algorithm>
#include <vector>

#include "kernel/ir/trigonometry.h"
#include "kernel/simulation/philox.h"

namespace assay::simulation {
namespace {

constexpr std::uint32_t low_half(std::uint64_t x) { return static_cast<std::uint32_t>(x); }
constexpr std::uint32_t high_half(std::uint64_t x) { return static_cast<std::uint32_t>(x >> 32U); }

RandomStream::Words first_state(std::uint64_t seed, std::uint64_t run, std::uint64_t phase) {
  const auto [a, b, c, d] = philox(seed, run, phase);
  const bool all_zero = low_half(a | b | c | d) == 0;  // xoshiro never leaves the all-zero state.
  return {low_half(a) | (all_zero ? 1U : 0U), low_half(b), low_half(c), low_half(d)};
}

/// On processors with a fused multiply-add instruction, a second version of this function, which the compiler
/// makes for them, saves a dozen library calls.
#if defined(__x86_64__) && !defined(__clang__)
[[gnu::target_clones("fma", "default"), gnu::flatten]]
#endif
double logarithm_of(double x) {
  return elementary::quick_logarithm(x);
}

}  // namespace

RandomStream::RandomStream(std::uint64_t seed, std::uint64_t run, std::uint64_t phase)
    : state_(first_state(seed, run, phase)) {}

std::uint32_t RandomStream::uniform_below(std::uint32_t count) {
  if (count == 1) return 0;
  std::uint64_t scaled = std::uint64_t{word()} * count;
  const std::uint32_t result = high_half(scaled);
  // The digits not yet drawn add less than `count` to `scaled`. Draw more while they could make it reach
  // `target`.
  std::uint64_t target = (std::uint64_t{result} + 1) << 32U;
  while (scaled < target && scaled + count > target) {
    target = (target - scaled) << 32U;
    scaled = std::uint64_t{word()} * count;
  }
  return scaled >= target ? result + 1 : result;
}

std::size_t RandomStream::count_passed_thresholds(std::span<const double> thresholds) {
  const auto first_positive = std::ranges::upper_bound(thresholds, 0.0);
  const auto passed = static_cast<std::size_t>(first_positive - thresholds.begin());
  if (first_positive == thresholds.end() || *first_positive >= 1) return passed;
  // Rescale the thresholds so that they apply to the remaining digits. This is exact for results in (0, 1),
  // and only those matter.
  const double digits = word();
  const auto scaled = [&](double threshold) { return threshold * 0x1p32 - digits; };
  const auto first_undecided =
      std::find_if(first_positive, thresholds.end(), [&](double t) { return scaled(t) > 0; });
  const auto settled = static_cast<std::size_t>(first_undecided - thresholds.begin());
  if (first_undecided == thresholds.end() || scaled(*first_undecided) >= 1) return settled;
  std::vector<double> rest(first_undecided, thresholds.end());
  for (double& threshold : rest) threshold = scaled(threshold);
  return settled + count_passed_thresholds(rest);
}

double RandomStream::uniform() {
  const std::uint64_t high = word();
  const std::uint64_t bits = (high << 20U) | (word() >> 12U);
  return (static_cast<double>(bits) + 0.5) * 0x1p-52;
}

double RandomStream::exponential() { return -logarithm_of(uniform()); }

double RandomStream::normal() {
  const double for_radius = uniform();
  return elementary::gaussian(for_radius, uniform());
}

}  // namespace assay::simulation
