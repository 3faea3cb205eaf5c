// egl, N=10, L=8: P=? [ !"knowA" U !"knowA" & "knowB" ] = 0.50048828. Knowledge only grows, so this is
// `unfairA`, decided as soon as either party knows a pair. The module `counter` is the control flow.

#include "common.h"

namespace {

constexpr int pairs = 10, length = 8;

struct Party {
  /// Whether it now knows both secrets of pair n. No other pair has changed.
  bool receive(int half, int n) {
    bits[half][n] += bits[half][n] < length;
    return bits[0][n] + bits[1][n] == 2 * length;
  }

  std::array<std::array<int, pairs>, 2> bits{};  // How many it knows of each secret of the other party.
};

bool run(Rng& rng, long& steps) {
  Party a;
  Party b;
  for (int n = 0; n < pairs; ++n, steps += 2)  // phase 1, in which no pair can be complete
    b.bits[rng.chance(0.5)][n] = length, a.bits[rng.chance(0.5)][n] = length;
  for (int half = 0; half < 2; ++half)  // phases 2 and 3
    for (int bit = 1; bit <= length; ++bit) {
      if (++steps, b.receive(half, 0)) return true;
      for (int n = 0; n < pairs; ++n)
        if (++steps, a.receive(half, n)) return false;
      for (int n = 1; n < pairs; ++n)
        if (++steps, b.receive(half, n)) return true;
    }
  return false;
}

}  // namespace

int main(int count, char** arguments) { return measure<run>(count, arguments); }
