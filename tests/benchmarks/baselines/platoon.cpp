// platoon.req, `apart`. One step is one tick, and the loop makes two at a time: the trucks send in the odd
// one, and the followers steer in the even one. The drive's lag is linear, so it advances by constants. Drag
// is weak and smooth, so it is taken at the middle of the tick.

#include <algorithm>

#include "common.h"

namespace {

constexpr int ticks = 6000, patience = 400, followers = 3;
constexpr double dt = 0.05, cruise = 23, length = 16, standstill = 4, close_headway = 0.3, far_headway = 1.4;
constexpr double lag = 0.4, drag = 0.00015, least_gap = 4, first_gap = standstill + close_headway * cruise;

// This is exp(-dt / lag), and then its first two integrals over a tick.
constexpr double fade = 0.8824969025845955, once = lag * (1 - fade), twice = lag * (dt - once);

struct Truck {
  void move() {
    const double excess = force - demand;
    const double middle = speed + dt / 2 * (force - drag * cruise * cruise);
    const double steady = demand - drag * middle * middle;
    position += dt * speed + dt * dt / 2 * steady + twice * excess;
    speed += dt * steady + once * excess;
    force = demand + fade * excess;
  }

  double position = 0, speed = cruise, force = 0, demand = 0;
};

struct Leader : Truck {
  void tick(Rng& rng) {
    if (!braking) demand = std::clamp(0.4 * (cruise - speed), -1., 0.8);
    move();
    if (braking) {
      braking = speed >= target;
    } else if (++cruised == patience) {
      cruised = 0, braking = rng.chance(1. / 3);
      if (braking) demand = -1 - 5 * rng.uniform(), target = 10 + 10 * rng.uniform();
    }
  }

  double target = 0;
  int cruised = 0;
  bool braking = false;
};

/// What a truck has sent in the odd tick, with its tail carried forward by one tick.
struct Message {
  double tail, pace, beacon;
};

Message send(const Truck& truck) {
  return {truck.position - length + dt * truck.speed, truck.speed, truck.demand};
}

struct Follower : Truck {
  /// Modes only change in even ticks, so their tasks always fall in odd ones.
  void adapt() {
    headway = missed >= 5 ? std::min(far_headway, headway + 0.02) : std::max(close_headway, headway - 0.005);
  }

  void steer(Rng& rng, const Message& ahead) {
    if (rng.next() < (missed > 0 ? threshold(0.85) : threshold(0.02))) {
      ++missed;
    } else {
      missed = 0, intent = ahead.beacon;
    }
    gap += 0.5 * (ahead.tail - position + 0.3 * rng.normal() - gap);
    const double closing = speed - ahead.pace + 0.1 * rng.normal();
    const double wish = 0.7 * intent + 0.25 * (gap - standstill - headway * speed) - 0.8 * closing;
    demand = std::min(std::max(wish, -brakes), 1.2);
    if (missed == 5) intent = 0;
  }

  double brakes = 0, headway = close_headway, gap = first_gap, intent = 0;
  int missed = 0;
};

bool run(Rng& rng, long& steps) {
  Leader lead;
  std::array<Follower, followers> trucks;
  for (int i = 0; i < followers; ++i) {
    trucks[i].position = -(i + 1) * (length + first_gap);
    trucks[i].brakes = 3.5 + 2 * rng.uniform();
  }
  const auto advance = [&] {
    ++steps;
    lead.tick(rng);
    for (Follower& truck : trucks) truck.move();
    return std::min({lead.position - trucks[0].position, trucks[0].position - trucks[1].position,
                     trucks[1].position - trucks[2].position}) > length + least_gap;
  };
  for (int tick = 0; tick < ticks; tick += 2) {
    const std::array messages{send(lead), send(trucks[0]), send(trucks[1])};
    for (Follower& truck : trucks) truck.adapt();
    if (!advance()) return false;
#pragma GCC unroll 3
    for (int i = 0; i < followers; ++i) trucks[i].steer(rng, messages[i]);
    if (!advance()) return false;
  }
  return true;
}

}  // namespace

int main(int count, char** arguments) { return measure<run>(count, arguments); }
