// polling, 16 stations: P=? [ F<=10 s1+...+s16>=4 ]. The stations are the bits of one word.

#include "common.h"

namespace {

constexpr int stations = 16, goal = 4;
constexpr double deadline = 10, mu = 1, poll = 200, lambda = mu / stations;

bool run(Rng& rng, long& steps) {
  unsigned full = 0;
  unsigned at = 0;
  int waiting = 0;
  bool serving = false;
  for (double t = 0;;) {
    const double arrive = lambda * (stations - waiting);
    const double total = arrive + (serving ? mu : poll);
    ++steps;
    t += rng.exponential() / total;
    if (t > deadline) return false;
    double x = rng.uniform() * total;
    if (x < arrive) {
      if (++waiting >= goal) return true;
      unsigned empty = ~full;
      for (; x >= lambda; x -= lambda) empty &= empty - 1;
      full |= empty & -empty;
    } else if (serving) {
      full ^= 1U << at, --waiting, serving = false, at = (at + 1) % stations;
    } else if (full >> at & 1) {
      serving = true;
    } else {
      at = (at + 1) % stations;
    }
  }
}

}  // namespace

int main(int count, char** arguments) { return measure<run>(count, arguments); }
