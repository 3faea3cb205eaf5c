// handover.prism: P=? [ F<=60 "complaints" ]. All calls have the same rates, so they are kept in one list,
// and one is picked from it. The cells' counts are the bytes of a word, and a cell is known by the position
// of its byte. Rates are in hundredths.

#include "common.h"

namespace {

constexpr std::uint64_t cells = 7, channels = 24, reserved = 2, at_first = 12, drops = 12;
constexpr std::uint64_t dial = 600, hang_up = 30, cross = 4, borders = cells - 1;
constexpr std::uint64_t each_cell = 0x01'0101'0101'0101, one = 1;
constexpr double deadline = 60. / 100;

bool run(Rng& rng, long& steps) {
  std::array<std::uint32_t, cells * channels> cell_of{};
  std::uint64_t calls = cells * at_first;
  for (std::uint64_t i = 0; i < calls; ++i) cell_of[i] = 8 * (i / at_first);
  std::uint64_t counts = at_first * each_cell;
  std::uint64_t dropped = 0;
  for (double t = 0;;) {
    const double delay = rng.exponential();
    const std::uint64_t bits = rng.next();
    const std::uint64_t open = ((127 + channels - reserved) * each_cell - counts) >> 7 & each_cell;
    const std::uint64_t to_dial = dial * std::popcount(open);
    const std::uint64_t total = to_dial + (hang_up + borders * cross) * calls;
    ++steps;
    t += delay / static_cast<double>(static_cast<std::int64_t>(total));
    if (t > deadline) return false;
    if (((bits >> 32) * total >> 32) < to_dial) {
      const std::uint64_t cell = any_member(open, bits);
      counts += cell, cell_of[calls++] = std::countr_zero(cell);
      continue;
    }
    // What is left of the random bits after picking a call says what it does.
    const std::uint64_t scaled = (bits & 0xffff'ffff) * calls;
    const std::uint64_t call = scaled >> 32;
    const std::uint64_t way = (scaled & 0xffff'ffff) * (hang_up + borders * cross) >> 32;
    const std::uint64_t here = cell_of[call];
    counts -= one << here;
    if (way < borders * cross) {
      const std::uint64_t other = 8 * (way / cross);
      const std::uint64_t to = other + 8 * static_cast<std::uint64_t>(other >= here);
      if ((counts >> to & 255) < channels) [[likely]] {
        counts += one << to, cell_of[call] = to;
        continue;
      }
      if (++dropped == drops) return true;
    }
    cell_of[call] = cell_of[--calls];
  }
}

}  // namespace

int main(int count, char** arguments) { return measure<run>(count, arguments); }
