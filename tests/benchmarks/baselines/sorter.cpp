// sorter.req, `recovers`. One step is one tick. The trays that are taken are the bits of a word that rotates.
// The chutes are eight stations apart, so each has a byte of a word, and all of them tip at once. A calendar
// says when each parcel reaches its chute, so no tray is looked at. A countdown finds the parcel that sticks.

#include <algorithm>

#include "common.h"

namespace {

constexpr int trays = 60, room = 12, chutes = 7, ticks = 14400, patience = 360, never = 1 << 30;
constexpr std::uint64_t ones = 0x0101010101010100, loop = (std::uint64_t{1} << trays) - 1;

constexpr std::uint32_t half_threshold(double p) { return threshold(p) >> 32; }

int parcels_until_stuck(Rng& rng) { return static_cast<int>(rng.exponential() / -std::log1p(-0.0003)); }

struct Sorter {
  /// Packers take a parcel from each chute that has one, unless they miss their turn.
  void pack(Rng& rng) {
    std::uint64_t ready = 0;
    for (int chute = 1; chute <= chutes; chute += 2) {
      const std::uint64_t bits = rng.next();
      ready = ready << 8 | static_cast<std::uint64_t>(bits >> 32 < half_threshold(0.9));
      ready = ready << 8 | static_cast<std::uint64_t>(static_cast<std::uint32_t>(bits) < half_threshold(0.9));
    }
    fill -= (fill + 127 * ones) >> 7 & ones & ready;
    throttled = std::popcount(taken) >= (throttled ? 36 : 48);
  }

  void feed(int station, int& backlog, bool open, std::uint64_t random) {
    const std::uint64_t loads = static_cast<std::uint64_t>(backlog > 0) & open & ~(taken >> station);
    // Each destination has 4 parts in 25, and the one part that is left is the manual chute.
    const int chute = 8 * static_cast<int>(random * 25 >> 34) + 8;
    const int distance = chute - station + (chute < station ? trays : 0);
    calendar[(moved + distance) & 63] |= loads << chute;
    taken |= loads << station, backlog -= static_cast<int>(loads);
  }

  /// Returns the number of parcels that were tipped.
  int move(Rng& rng) {
    taken = (taken << 1 & loop) | taken >> (trays - 1), ++moved;
    const std::uint64_t due = calendar[moved & 63];
    const std::uint64_t refused = due & (fill + (128 - room) * ones) >> 7;
    const std::uint64_t tipped = due ^ refused;
    calendar[moved & 63] = 0, calendar[(moved + trays) & 63] = refused;
    fill += tipped, taken ^= tipped;
    const std::uint64_t bits = rng.next();
    feed(0, first, true, bits >> 32);
    feed(28, second, !throttled, static_cast<std::uint32_t>(bits));
    return std::popcount(tipped);
  }

  std::uint64_t taken = 0, fill = 0, moved = 0;
  int first = 0, second = 0;
  bool throttled = false;
  std::array<std::uint64_t, 64>& calendar;
};

bool run(Rng& rng, long& steps) {
  std::array<std::uint64_t, 64> calendar{};
  Sorter sorter{.calendar = calendar};
  bool lorry = false;
  int until_stuck = parcels_until_stuck(rng);
  int restart = 0;
  int deadline = never;
  for (int now = 0;;) {
    lorry = rng.next() < (lorry ? threshold(0.75) : threshold(0.06));
    const std::uint32_t arrival = lorry ? half_threshold(0.4) : half_threshold(0.22);
    for (int round = 0; round < 5; ++round) {
      sorter.pack(rng);
      for (int i = 0; i < 8; ++i) {
        ++now;
        const std::uint64_t bits = rng.next();
        sorter.first += bits >> 32 < arrival, sorter.second += static_cast<std::uint32_t>(bits) < arrival;
        if (now >= restart) until_stuck -= sorter.move(rng);
        if (until_stuck < 0) [[unlikely]] {
          // The first try to free the parcel is in the next tick, and the warning takes twelve more.
          for (restart = now + 14; !rng.chance(0.3);) restart += 20;
          until_stuck = parcels_until_stuck(rng);
        }
        const int waiting = sorter.first + sorter.second;
        if (deadline == never) [[likely]] {
          if (waiting >= 40) deadline = now + patience;
        } else if (waiting <= 10) {
          deadline = never;
        }
        if (deadline == never ? now >= ticks : now >= deadline) [[unlikely]] {
          steps += now;
          return deadline == never;
        }
      }
    }
  }
}

}  // namespace

int main(int count, char** arguments) { return measure<run>(count, arguments); }
