// platelets.prism: P=? [ "in_budget" U "quarter_over" ]. The calendar is the control flow. The oldest bag
// goes first, so the shelf is one count, and what exceeds the last four deliveries expires. One random word
// serves two hours.

#include <algorithm>

#include "common.h"

namespace {

constexpr int days = 91, target = 40, courier_budget = 4, waste_budget = 60;
constexpr double trauma = 0.01;

/// The bags that are wanted in an hour, from 32 random bits.
constexpr int demand(std::uint64_t random, double one, double two) {
  const auto below = [random](double p) { return static_cast<int>((random - (threshold(p) >> 32)) >> 63); };
  return below(trauma + two + one) + below(trauma + two) + 4 * below(trauma);
}

/// Each part of a day returns false if the budget for couriers is spent in it.
struct Hospital {
  bool hour(int wanted) {
    steps += 1 + wanted, stock -= wanted;
    if (stock >= 0) [[likely]]
      return true;
    steps += stock + 1, stock = 0;
    return ++couriers < courier_budget;
  }

  bool shift(Rng& rng, int hours, double one, double two) {
    for (int i = 0; i < hours; i += 2) {
      const std::uint64_t bits = rng.next();
      if (!hour(demand(bits >> 32, one, two)) || !hour(demand(bits & 0xffff'ffff, one, two))) return false;
    }
    return true;
  }
  bool quiet(Rng& rng, int hours) { return shift(rng, hours, 0.12, 0.02); }
  bool weekday(Rng& rng) { return quiet(rng, 8) && shift(rng, 10, 0.4, 0.15) && quiet(rng, 6); }

  void night(Rng& rng) {
    const int usable = std::min(stock, delivered[0] + delivered[1] + delivered[2] + delivered[3]);
    const int lack = std::max(0, target - usable - coming);
    wasted += stock - usable, stock = usable + coming;
    delivered = {coming, delivered[0], delivered[1], delivered[2]};
    const std::uint64_t bits = rng.next();
    coming = (lack >> (bits >= threshold(0.85))) * (bits < threshold(0.95));
    ++steps;
  }

  bool quarter(Rng& rng) {
    for (int week = 0; week < days / 7; ++week) {
      for (int day = 0; day < 7; ++day) {
        if (wasted >= waste_budget || !(day < 5 ? weekday(rng) : quiet(rng, 24))) return false;
        night(rng);
      }
    }
    return true;
  }

  int stock = 20, coming = 10, couriers = 0, wasted = 0, steps = 0;
  std::array<int, 4> delivered{10, 10, 0, 0};
};

bool run(Rng& rng, long& steps) {
  Hospital hospital;
  const bool in_budget = hospital.quarter(rng);
  steps += hospital.steps;
  return in_budget;
}

}  // namespace

int main(int count, char** arguments) { return measure<run>(count, arguments); }
