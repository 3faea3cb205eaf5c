// factory.prism: P=? [ F<=120 "jammed" ]. The machines are the bits of a word, so the rates are counted and
// not added up. Before each line stands its source of orders, as a machine that is never empty. Rates are in
// thousandths.

#include "common.h"

namespace {

constexpr int lines = 5, stride = 11, places = 5, jammed = 3;
constexpr std::uint64_t order = 700, fast = 1600, slow = 1100, failure = 5, repair = 100;
constexpr double deadline = 120. / 1000;

constexpr std::uint64_t in_each_line(std::uint64_t stages) {
  std::uint64_t set = 0;
  for (int line = 0; line < lines; ++line) set |= stages << (stride * line);
  return set;
}
constexpr std::uint64_t sources = in_each_line(1), machines = in_each_line(0b111'1111'1110),
                        slow_ones = in_each_line(0b010'0100'1000), fast_ones = machines & ~slow_ones;

bool run(Rng& rng, long& steps) {
  // A source also takes what the line before it ships, so its count means nothing and never reaches 0.
  std::array<int, stride * lines + 1> parts{};
  for (int i = 0; i <= stride * lines; ++i) parts[i] = machines >> i & 1 ? 1 : 1 << 30;
  std::uint64_t holding = sources | machines;
  std::uint64_t blocked = 0;
  std::uint64_t down = 0;
  for (double t = 0;;) {
    const double delay = rng.exponential();
    const std::uint64_t bits = rng.next();
    const std::uint64_t busy = holding & ~down;
    const std::uint64_t moving = busy & ~blocked;
    const std::uint64_t to_fast = fast * std::popcount(moving & fast_ones);
    const std::uint64_t to_slow = to_fast + slow * std::popcount(moving & slow_ones);
    const std::uint64_t to_order = to_slow + order * std::popcount(moving & sources);
    const std::uint64_t failures = failure * std::popcount(busy & machines);
    const std::uint64_t total = to_order + (failures + repair * std::popcount(down));
    ++steps;
    t += delay / static_cast<double>(static_cast<std::int64_t>(total));
    if (t > deadline) return false;
    const std::uint64_t x = (bits >> 32) * total >> 32;
    if (x >= to_order) [[unlikely]] {
      down ^= any_member(x < to_order + failures ? busy & machines : down, bits);
      continue;
    }
    const std::uint64_t kind = sources ^ (-static_cast<std::uint64_t>(x < to_slow) & (sources ^ slow_ones)) ^
                               (-static_cast<std::uint64_t>(x < to_fast) & (slow_ones ^ fast_ones));
    const std::uint64_t here = any_member(moving & kind, bits);
    const int i = std::countr_zero(here);
    holding = (holding | (here << 1 & machines)) ^ static_cast<std::uint64_t>(--parts[i] == 0) << i;
    blocked = (blocked & ~(here >> 1)) | static_cast<std::uint64_t>(++parts[i + 1] == places) << i;
    if (std::popcount(blocked & sources) >= jammed) return true;
  }
}

}  // namespace

int main(int count, char** arguments) { return measure<run>(count, arguments); }
