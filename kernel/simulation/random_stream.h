#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

/// Random number streams (xoshiro128++, seeded by Philox) and the methods that turn their bits into samples.
/// Stored results depend on every detail: docs/internals/draws.md defines them, and any change needs a new
/// `draw_protocol`.
namespace assay::simulation {

inline constexpr std::uint32_t draw_protocol = 1;

/// Makes one step of xoshiro128++ (Blackman and Vigna), on a 32-bit word or on a vector of such words.
template <class Word>
Word next_word(std::array<Word, 4>& s) {
  using std::rotl;
  const Word result = rotl(s[0] + s[3], 7) + s[0];
  const Word shifted = s[1] << 9U;
  s[2] = s[2] ^ s[0];
  s[3] = s[3] ^ s[1];
  s[1] = s[1] ^ s[2];
  s[0] = s[0] ^ s[3];
  s[2] = s[2] ^ shifted;
  s[3] = rotl(s[3], 11);
  return result;
}

/// The random numbers of one run.
class RandomStream {
 public:
  using Words = std::array<std::uint32_t, 4>;

  RandomStream(std::uint64_t seed, std::uint64_t run, std::uint64_t phase = 0);
  explicit RandomStream(const Words& state) : state_(state) {}

  const Words& state() const { return state_; }
  std::uint32_t word() { return next_word(state_); }

  // The next two methods use a uniform real U in [0, 1) whose digits are drawn lazily, 32 bits at a time,
  // until the result is certain. That is exact, and almost always takes one word.

  /// Returns floor(U * count). Draws nothing if the count is 1.
  std::uint32_t uniform_below(std::uint32_t count);
  /// Returns how many of the ascending thresholds are <= U. Draws nothing if none is inside (0, 1).
  std::size_t count_passed_thresholds(std::span<const double> thresholds);

  /// Returns an odd multiple of 2^-53 in (0, 1), made from two words.
  double uniform();
  /// Returns an exponential sample with mean 1.
  double exponential();
  /// Returns a standard normal sample, made from two uniform samples by the Box-Muller transform.
  double normal();

 private:
  Words state_;
};

}  // namespace assay::simulation
