// polder.prism: P=? [ F<=2160 "flooded" ]. Most steps move the level by one and change no rate. So an inner
// loop makes those, and the rates are only worked out again after another event, or when the level leaves the
// band in which they hold. A set of pumps is a mask of bits.

#include <algorithm>

#include "common.h"

namespace {

constexpr int dike = 120, broken = 3, pumps = 4;
constexpr unsigned diesel = 8, screen = 16;
constexpr double deadline = 2160, switching = 6, ageing = 0.008, travel = 0.25, mending = 0.03;
constexpr std::array start{20, 30, 40, 60}, stop{8, 16, 24, 35};
constexpr std::array size{2., 2., 3., 4.};
constexpr std::array weather_rates{0.03, 0.15, 0.15};

/// At the levels from `low` to `high`, the same pumps are due to start or to stop.
struct Band {
  unsigned due;
  int low, high;
};

/// The band of each level, for each set of pumps that are on.
constexpr auto bands = [] {
  std::array<std::array<Band, dike>, 1 << pumps> table{};
  for (unsigned on = 0; on < table.size(); ++on) {
    for (int level = 0; level < dike; ++level) {
      Band band{0, std::min(level, 1), level == 0 ? 0 : dike - 1};
      for (int i = 0; i < pumps; ++i) {
        const bool running = on >> i & 1;
        const int edge = running ? stop[i] + 1 : start[i];
        if (level >= edge) {
          band.low = std::max(band.low, edge), band.due |= running ? 0 : 1U << i;
        } else {
          band.high = std::min(band.high, edge - 1), band.due |= running ? 1U << i : 0;
        }
      }
      table[on][level] = band;
    }
  }
  return table;
}();

struct Station {
  void update() {
    working = on & ~failed & (power ? 15 : diesel);
    waiting = job == 0 ? failed | (weed >= 2 ? screen : 0) : 0;
    double capacity = 0;
    for (int i = 0; i < pumps; ++i) capacity += (working >> i & 1) * output[i];
    inflow = 0.6 + rain * rain * (1 + 0.4 * soil);
    outflow = capacity * (1 - 0.12 * weed);
    const double drying = soil > 0 ? 0.02 : 0;
    const double wetting = soil < 4 ? 0.08 * rain : 0;
    const double outage = rain == 2 ? 0.03 : 0.0005;
    const double finishing = job == screen ? 0.5 : mending;
    sums[0] = weather_rates[rain];
    sums[1] = sums[0] + (rain == 0 ? drying : wetting);
    sums[2] = sums[1] + (weed < 4 ? 0.005 + 0.03 * rain : 0);
    sums[3] = sums[2] + ageing * (1 + 0.5 * weed) * std::popcount(working);
    sums[4] = sums[3] + (job == 0 ? travel * std::popcount(waiting) : finishing);
    sums[5] = sums[4] + (power ? outage : 0.2);
  }

  /// Makes the event at `x` among the sums of the rates.
  void change(double x, std::uint32_t random) {
    if (x < sums[0]) {
      rain = rain == 1 ? 2 * static_cast<int>(x < 0.03) : 1;
    } else if (x < sums[1]) {
      soil += rain == 0 ? -1 : 1;
    } else if (x < sums[2]) {
      ++weed;
    } else if (x < sums[3]) {
      const int i = std::countr_zero(any_member(working, random));
      output[i] -= 0.1 * size[i];
      failed |= static_cast<unsigned>(++wear[i] == broken) << i;
    } else if (x >= sums[4]) {
      power = !power;
    } else if (job == 0) {
      job = any_member(waiting, random);
    } else if (job == screen) {
      weed = 0, job = 0;
    } else {
      const int i = std::countr_zero(job);
      wear[i] = 0, output[i] = size[i], failed ^= job, job = 0;
    }
  }

  int rain = 0, soil = 1, weed = 0;
  bool power = true;
  unsigned on = 0, failed = 0, job = 0, working = 0, waiting = 0;
  std::array<int, pumps> wear{};
  std::array<double, pumps> output = size;
  double inflow = 0, outflow = 0;
  std::array<double, 6> sums{};
};

bool run(Rng& rng, long& steps) {
  Station station;
  station.update();
  double left = deadline;
  for (int level = 15; level < dike;) {
    const Band band = bands[station.on][level];
    const double moving = station.inflow + (level > 0 ? station.outflow : 0);
    const double quick = moving + switching * std::popcount(band.due);
    const double total = quick + station.sums.back();
    const double mean = 1 / total;
    const auto rises = static_cast<std::int64_t>(station.inflow * mean * 0x1p53);
    const auto moves = static_cast<std::int64_t>(moving * mean * 0x1p53);
    do {
      ++steps;
      left -= mean * rng.exponential();
      if (left < 0) return false;
      const auto pick = static_cast<std::int64_t>(rng.next() >> 11);
      if (pick >= moves) [[unlikely]] {
        const double x = static_cast<double>(pick) * 0x1p-53 * total - quick;
        if (x < 0) {
          station.on ^= any_member(band.due, pick);
        } else {
          station.change(x, pick);
        }
        station.update();
        break;
      }
      level += 2 * static_cast<int>(pick < rises) - 1;
    } while (level >= band.low && level <= band.high);
  }
  return true;
}

}  // namespace

int main(int count, char** arguments) { return measure<run>(count, arguments); }
