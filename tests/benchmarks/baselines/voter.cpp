// voter.prism: P=? [ F<=7200 "no_airspeed" ]. A frame is two steps, and half a random word serves each of its
// four draws. In most frames no probe changes, so the limits of a probe's draw are kept until it does. A vote
// that has left no strikes gives the same result until a probe changes.

#include <algorithm>

#include "common.h"

namespace {

constexpr int frames = 3600, range = 12, tolerance = 3, penalty = 3, limit = 30;

/// Half a random word is below this with probability p.
constexpr std::uint32_t odds(double p) { return threshold(p) >> 32; }

constexpr std::uint32_t jitter = odds(0.004), sag = odds(0.12), freeze = odds(0.0015);

struct Lane {
  void prepare(bool cloud) {
    if (iced) {
      rises = 0, moves = sag, changes = sag + (used ? odds(0.01) : odds(0.08));
    } else {
      rises = jitter * std::max(0, 4 - 3 * error);
      moves = rises + jitter * std::max(0, 4 + 3 * error);
      changes = moves + (cloud ? freeze : 0);
    }
  }

  /// Returns true if the probe has changed.
  bool sample(std::uint32_t random, bool cloud) {
    if (random >= changes) [[likely]]
      return false;
    if (random < moves) {
      error = std::max(error + 2 * static_cast<int>(random < rises) - 1, -range);
    } else {
      iced = !iced;
    }
    prepare(cloud);
    return true;
  }

  void judge(int twice_vote, bool cloud) {
    const bool strays = std::abs(2 * error - twice_vote) > 2 * tolerance;
    strikes = std::clamp(strikes + (strays ? penalty : -1), 0, limit);
    if (strikes == (used ? limit : 0)) [[unlikely]] {
      used = !used;
      prepare(cloud);
    }
  }

  int error = 0, strikes = 0;
  bool iced = false, used = true;
  std::uint32_t rises = 4 * jitter, moves = 8 * jitter, changes = 8 * jitter;
};

bool run(Rng& rng, long& steps) {
  Lane a;
  Lane b;
  Lane c;
  bool cloud = false;
  bool settled = true;
  std::uint32_t turns = odds(0.001);
  for (int frame = 1; frame <= frames; ++frame) {
    const std::uint64_t first = rng.next();
    const std::uint64_t second = rng.next();
    if (a.sample(first, cloud)) settled = false;
    if (b.sample(first >> 32, cloud)) settled = false;
    if (c.sample(second, cloud)) settled = false;
    if (second >> 32 < turns) [[unlikely]] {
      cloud = !cloud, turns = cloud ? odds(0.004) : odds(0.001);
      a.prepare(cloud), b.prepare(cloud), c.prepare(cloud);
    }
    if (settled) continue;
    const int median = std::max(std::min(a.error, b.error), std::min(std::max(a.error, b.error), c.error));
    const int twice_vote =
        a.used && b.used && c.used ? 2 * median : a.used * a.error + b.used * b.error + c.used * c.error;
    a.judge(twice_vote, cloud), b.judge(twice_vote, cloud), c.judge(twice_vote, cloud);
    if (a.used + b.used + c.used < 2) {
      steps += 2L * frame;
      return true;
    }
    settled = (a.strikes | b.strikes | c.strikes) == 0;
  }
  steps += 2L * frames;
  return false;
}

}  // namespace

int main(int count, char** arguments) { return measure<run>(count, arguments); }
