// insulin.req, `safe`. One step is one tick, and time is in minutes. Food and insulin pass through linear
// chains, which advance by constant matrices. Glucose takes an integrating factor and Simpson's rule. The
// pump changes its mode only in the tick of a reading, and its new dose holds from the tick after that.

#include <algorithm>

#include "common.h"

namespace {

constexpr int ticks = 4320, period = 5, day = 1440, longest_low = 15;

template <std::size_t N>
using Matrix = std::array<std::array<double, N>, N>;

/// The exponential of `a * t`, by its series.
template <std::size_t N>
constexpr Matrix<N> propagator(const Matrix<N>& a, double t) {
  Matrix<N> sum{};
  for (std::size_t column = 0; column < N; ++column) {
    std::array<double, N> term{};
    term[column] = 1;
    for (int order = 1; order < 12; ++order) {
      std::array<double, N> next{};
      for (std::size_t i = 0; i < N; ++i) {
        sum[i][column] += term[i];
        for (std::size_t j = 0; j < N; ++j) next[i] += a[i][j] * term[j] * t / order;
      }
      term = next;
    }
  }
  return sum;
}

// The rows are stomach and gut, and then extra, depot, plasma and action.
constexpr Matrix<2> digestion{{{-1. / 30, 0}, {1. / 30, -1. / 40}}};
constexpr Matrix<4> uptake{{{}, {1. / 60, -1. / 50}, {0, 1. / 50, -1. / 15}, {0, 0, 1. / 25, -1. / 25}}};
constexpr Matrix<2> food_half = propagator(digestion, 0.5), food = propagator(digestion, 1);
constexpr Matrix<4> insulin_half = propagator(uptake, 0.5), insulin = propagator(uptake, 1);

/// exp(-x), for the small x of one tick.
constexpr double decay(double x) { return 1 - x + x * x * (0.5 - x * (1. / 6) + x * x * (1. / 24)); }

enum class Mode : std::uint8_t { Fallback, Automatic, Suspended };

struct Patient {
  /// Returns false if the property fails in this tick.
  bool tick() {
    const auto action_after = [&](const Matrix<4>& m) {
      return m[3][0] * extra + m[3][1] * depot + m[3][2] * plasma + m[3][3] * action;
    };
    const std::array guts{gut, food_half[1][0] * stomach + food_half[1][1] * gut,
                          food[1][0] * stomach + food[1][1] * gut};
    const std::array actions{action, action_after(insulin_half), action_after(insulin)};
    const auto supply = [&](int i) { return 120. / 150 / 6 + 0.1 / 6 * guts[i]; };
    const double whole =
        decay(1. / 150 + sensitivity * (1. / 6) * (actions[0] + 4 * actions[1] + actions[2]));
    const double late =
        decay(0.5 / 150 + sensitivity * (1. / 24) * (8 * actions[1] - actions[0] + 5 * actions[2]));
    glucose = whole * (glucose + supply(0)) + (4 * late * supply(1) + supply(2));
    stomach *= food[0][0], gut = guts[2], action = actions[2];
    plasma = insulin[2][0] * extra + insulin[2][1] * depot + insulin[2][2] * plasma;
    depot = insulin[1][0] * extra + insulin[1][1] * depot;
    ++now;
    if (glucose >= 70) [[likely]] {
      last_fine = now;
      return glucose < 300;
    }
    return now - last_fine <= longest_low;
  }

  void eat(Rng& rng) {
    const double meal = 30 + 50 * rng.uniform();
    stomach += meal;
    if (rng.chance(0.95)) depot += meal / 10 * (1 + 0.25 * rng.normal());
  }

  double sensitivity = 0, glucose = 120, stomach = 0, gut = 0, extra = 0, depot = 0, plasma = 0, action = 0;
  int now = 0, last_fine = 0;
};

struct Pump {
  void read(Rng& rng, double glucose) {
    drift = 0.8 * drift + 3 * rng.normal();
    trend = 0.7 * trend + 0.3 * (glucose + drift - reading);
    reading = glucose + drift;
    signal = rng.next() < (signal ? threshold(0.99) : threshold(0.15));
  }

  double dose(int now) {
    const double forecast = reading + 6 * trend;
    if (mode == Mode::Suspended) {
      if (now - suspended_at >= 30 && signal && forecast > 100) mode = Mode::Automatic;
      if (now - suspended_at >= 120 && !signal) mode = Mode::Fallback;
    } else if (!signal) {
      mode = Mode::Fallback;
    } else if (forecast < 80) {
      mode = Mode::Suspended, suspended_at = now;
    } else {
      mode = Mode::Automatic;
    }
    if (mode != Mode::Automatic) return mode == Mode::Suspended ? -1 : 0;
    // The table is concave, so it is the least of its lines.
    return std::min({0.02 * (forecast - 120), 0.01 * (forecast - 120), 0.6 + 0.0075 * (forecast - 180), 1.5});
  }

  double drift = 0, reading = 120, trend = 0;
  bool signal = true;
  Mode mode = Mode::Fallback;
  int suspended_at = 0;
};

bool wear(Rng& rng, Patient& patient) {
  Pump pump;
  for (int midnight = 0; midnight < ticks; midnight += day) {
    for (const int hour : {7, 12, 19, 24}) {
      while (patient.now < midnight + 60 * hour) {
        pump.read(rng, patient.glucose);
        if (!patient.tick()) return false;
        patient.extra = pump.dose(patient.now);
        for (int i = 1; i < period; ++i)
          if (!patient.tick()) return false;
      }
      if (hour < 24) patient.eat(rng);
    }
  }
  return true;
}

bool run(Rng& rng, long& steps) {
  Patient patient{.sensitivity = (1.4 + rng.uniform()) / 60};
  const bool safe = wear(rng, patient);
  steps += patient.now;
  return safe;
}

}  // namespace

int main(int count, char** arguments) { return measure<run>(count, arguments); }
