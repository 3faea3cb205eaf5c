// kinase.prism: P=? [ F<=20 "peak" ], by Gillespie's direct method. Rates are whole thousandths, which makes their sums quick.
// No branch predictor can guess the reaction, so it is found by counting and applied from a table.

#include "common.h"

namespace {

constexpr int most = 1000, kinases = 500, peak = 320;
constexpr double deadline = 20. / 1000;

struct Counts {
  std::int64_t free, active, plain, docked, signal, caught, mrna, phosphatase;
};
constexpr std::array<Counts, 15> changes{{
    {.free = 1},
    {.free = -1},
    {.free = -1, .active = 1},
    {.free = 1, .active = -1},
    {.active = -1},
    {.active = -1, .plain = -1, .docked = 1},
    {.active = 1, .plain = 1, .docked = -1},
    {.active = 1, .docked = -1, .signal = 1},
    {.signal = -1, .caught = 1, .phosphatase = -1},
    {.signal = 1, .caught = -1, .phosphatase = 1},
    {.plain = 1, .caught = -1, .phosphatase = 1},
    {.mrna = 1},
    {.mrna = -1},
    {.phosphatase = 1},
    {.phosphatase = -1},
}};

bool run(Rng& rng, long& steps) {
  Counts n{.free = 300, .plain = kinases, .phosphatase = 100};
  for (double t = 0; n.signal < peak;) {
    const std::array<std::int64_t, changes.size()> rates{
        n.free + n.active + n.docked < most ? 6000 : 0,
        20 * n.free,
        400 * n.free,
        100 * n.active,
        50 * n.active,
        4 * n.active * n.plain,
        500 * n.docked,
        1500 * n.docked,
        3 * n.signal * n.phosphatase,
        400 * n.caught,
        1200 * n.caught,
        n.mrna < most ? 30 * n.signal : 0,
        200 * n.mrna,
        n.phosphatase + n.caught < most ? 800 * n.mrna : 0,
        50 * n.phosphatase};
    std::array<std::uint64_t, changes.size()> sums{};
    std::int64_t total = 0;
#pragma GCC unroll 15
    for (std::size_t i = 0; i < rates.size(); ++i) sums[i] = total += rates[i];
    ++steps;
    t += rng.exponential() / static_cast<double>(total);
    if (t > deadline) return false;
    const std::uint64_t x = rng.below(static_cast<int>(total));
    std::size_t reaction = 0;
#pragma GCC unroll 14
    for (std::size_t i = 0; i + 1 < sums.size(); ++i) reaction += x >= sums[i];
    const Counts& d = changes[reaction];
    n.free += d.free, n.active += d.active, n.plain += d.plain, n.docked += d.docked;
    n.signal += d.signal, n.caught += d.caught, n.mrna += d.mrna, n.phosphatase += d.phosphatase;
  }
  return true;
}

}  // namespace

int main(int count, char** arguments) { return measure<run>(count, arguments); }
