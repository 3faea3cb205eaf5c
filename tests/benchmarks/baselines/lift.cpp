// lift.req, `prompt`. One step is one tick. The modes are the control flow, the calls are the bits of a word,
// and each call has the tick at which it is overdue in place of a counter.

#include <algorithm>

#include "common.h"

namespace {

constexpr int floors = 6, ticks = 4500, patience = 350, open_ticks = 20, closing_ticks = 10,
              never = ticks + 1;
constexpr double dt = 0.2, height = 3, cruise = 1.2, hot = 36, cool = 33;

/// Each mode returns false if the run ends in it.
struct Lift {
  bool tick(Rng& rng, double speed = 0) {
    if (now == end) [[unlikely]]
      return false;
    ++now;
    if (rng.chance(0.012)) [[unlikely]] {
      const int floor = rng.below(floors);
      called |= 1U << floor;
      overdue[floor] = std::min(overdue[floor], now + patience + 1), end = std::min(end, overdue[floor]);
    }
    heat = speed == 0 ? 0.998 * heat : 0.998 * heat + 0.1 * speed * speed;
    return true;
  }

  bool travel(Rng& rng) {
    const unsigned ahead = direction > 0 ? called >> level : called & ((1U << level) - 1);
    if (ahead == 0) direction = -direction;
    double speed = 0;
    double past = 0;
    do {
      do {
        if (!tick(rng, speed)) return false;
        speed = 0.75 * speed + (0.25 * cruise + 0.02 * rng.normal());
        past += dt * speed;
      } while (past < height);
      level += direction, past -= height;
    } while (!(called >> level & 1));
    do {
      if (!tick(rng)) return false;
      past = 0.6 * past - 0.004 * rng.normal();
    } while (std::fabs(past) >= 0.005);
    return true;
  }

  bool work_doors(Rng& rng) {
    for (bool obstructed = true; obstructed;) {
      called &= ~(1U << level), overdue[level] = never;
      end = std::min(ticks, std::ranges::min(overdue));
      for (int i = 0; i < open_ticks; ++i)
        if (!tick(rng)) return false;
      obstructed = false;
      for (int i = 0; i < closing_ticks && !obstructed; ++i) {
        if (!tick(rng)) return false;
        obstructed = rng.chance(0.02);
      }
    }
    return true;
  }

  void serve(Rng& rng) {
    while (tick(rng)) {
      if (called >> level & 1) {
        if (!work_doors(rng)) return;
      } else if (heat > hot) {
        while (heat >= cool)
          if (!tick(rng)) return;
      } else if (called != 0 && !(travel(rng) && work_doors(rng))) {
        return;
      }
    }
  }

  int now = 0, end = ticks, level = 0, direction = 1;
  unsigned called = 0;
  double heat = 0;
  std::array<int, floors> overdue{never, never, never, never, never, never};
};

bool run(Rng& rng, long& steps) {
  Lift lift;
  lift.serve(rng);
  steps += lift.now;
  return lift.now < std::ranges::min(lift.overdue);
}

}  // namespace

int main(int count, char** arguments) { return measure<run>(count, arguments); }
