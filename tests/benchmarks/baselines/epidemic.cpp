// epidemic.prism: P=? [ F<=365 "outbreak" ]. The households are the bits of a word, and toss their coins
// together: each compares random bits with the binary digits of its own probability, up to the first that
// differs.

#include "common.h"

namespace {

constexpr int households = 25, days = 365, outbreak = 10;
constexpr std::uint32_t everyone = (1U << households) - 1;
constexpr std::array thresholds{threshold(0.004), threshold(0.3), threshold(0.51), threshold(0.2),
                                threshold(0.1)};
using Groups = std::array<std::uint32_t, thresholds.size()>;

/// Those whose coin shows heads. The members of a group share its threshold.
std::uint32_t toss(Rng& rng, const Groups& groups) {
  std::uint32_t heads = 0;
  std::uint32_t open = everyone;
  const auto compare = [&](int digit, std::uint32_t random) {
    std::uint32_t ones = 0;
    for (std::size_t g = 0; g < groups.size(); ++g) ones |= thresholds[g] >> digit & 1 ? groups[g] : 0;
    heads |= open & random & ones, open &= ~random;  // A random bit says whether the two digits differ.
  };
  const auto compare_two = [&](int digit) {
    const std::uint64_t bits = rng.next();
    compare(digit, bits), compare(digit - 1, bits >> 32);
  };
#pragma GCC unroll 4
  for (int digit = 63; digit > 55; digit -= 2) compare_two(digit);
#pragma GCC unroll 28
  for (int digit = 55; digit > 0; digit -= 2) {
    if (open == 0) break;
    compare_two(digit);
  }
  return heads;
}

bool run(Rng& rng, long& steps) {
  std::uint32_t ill = 0;
  std::uint32_t immune = 0;
  for (int day = 0; day < days; ++day) {
    ++steps;
    const std::uint32_t susceptible = everyone & ~(ill | immune);
    const std::uint32_t left = ill << 1 | ill >> (households - 1);
    const std::uint32_t right = ill >> 1 | ill << (households - 1);
    const std::uint32_t heads = toss(rng, {susceptible & ~(left | right), susceptible & (left ^ right),
                                           susceptible & left & right, ill, immune});
    immune ^= heads & (ill | immune), ill ^= heads & (ill | susceptible);
    if (std::popcount(ill) >= outbreak) return true;
  }
  return false;
}

}  // namespace

int main(int count, char** arguments) { return measure<run>(count, arguments); }
