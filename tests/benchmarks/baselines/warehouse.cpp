// warehouse.prism: P=? [ !"flat" U "shipped" ]. Each robot always has just one command enabled, so a step
// picks a robot evenly. A map marks the shelves, the walls and the robots alike, and a table gives the next
// cell on the way to each goal. Whether a robot is blocked is hard to predict, so a move has no branch.

#include "common.h"

namespace {

constexpr int width = 10, depth = 8, orders = 120, full = 30, low = 12, robots = 5;
constexpr int stride = depth + 3, cells = (width + 3) * stride;
constexpr std::array bays{0, 2, 4, 8, 10};
constexpr std::array shelves{1, 2, 3, 5, 6, 7};
constexpr std::array dodges{stride, -stride, 1, -1};

constexpr int cell(int x, int y) { return (x + 1) * stride + y + 1; }

constexpr auto empty_floor = [] {
  std::array<std::uint8_t, cells> map{};
  for (int x = 0; x <= width; ++x)
    for (int y = 0; y <= depth; ++y) map[cell(x, y)] = x % 2 == 0 || y % 4 == 0;
  return map;
}();

/// The next cell for each goal and place. It is 0 at the goal, and everywhere for the goal 0, which is none.
constexpr auto routes = [] {
  std::array<std::array<std::uint8_t, cells>, cells> table{};
  for (int goal = 1; goal < cells; ++goal) {
    for (int place = 0; place < cells; ++place) {
      if (place == goal || !empty_floor[place]) continue;
      const int across = goal / stride - place / stride;
      const int y = place % stride - 1;
      if (across != 0 && y % 4 == 0) {
        table[goal][place] = across > 0 ? place + stride : place - stride;
      } else {
        table[goal][place] = y < goal % stride - 1 ? place + 1 : place - 1;
      }
    }
  }
  return table;
}();

enum class Job : std::uint8_t { Aisle, Shelf, Fetch, Deliver, Charge };

struct Robot {
  /// Does what a robot does while it stands still, and returns whether that delivered an order.
  bool work(std::uint64_t random) {
    switch (job) {
      case Job::Aisle:
        if (charge <= low) {
          job = Job::Charge, route = routes[bay].data();
        } else {
          job = Job::Shelf;
        }
        break;
      case Job::Shelf: {
        // The aisle has had no effect so far, so it is drawn together with the shelf.
        const auto slot = static_cast<unsigned>(random * 36 >> 32);
        job = Job::Fetch, route = routes[cell(static_cast<int>(slot / 6 * 2), shelves[slot % 6])].data();
        break;
      }
      case Job::Fetch:
        if (random < threshold(0.3) >> 32)
          job = Job::Deliver, route = routes[place < cell(5, 0) ? cell(2, 0) : cell(8, 0)].data();
        break;
      case Job::Deliver:
        if (random >= threshold(0.5) >> 32) break;
        job = Job::Aisle, route = routes[0].data();
        return true;
      case Job::Charge:
        if (charge < full) {
          ++charge;
        } else {
          job = Job::Aisle, route = routes[0].data();
        }
    }
    return false;
  }

  const std::uint8_t* route = routes[0].data();
  int place = 0, bay = 0, charge = full;
  Job job = Job::Aisle;
};

bool run(Rng& rng, long& steps) {
  auto vacant = empty_floor;
  std::array<Robot, robots> fleet;
  for (int i = 0; i < robots; ++i) {
    fleet[i].place = fleet[i].bay = cell(bays[i], depth);
    vacant[fleet[i].place] = 0;
  }
  int delivered = 0;
  for (long now = 1;; ++now) {
    const std::uint64_t bits = rng.next();
    const auto random = static_cast<std::uint32_t>(bits);
    Robot& robot = fleet[(bits >> 32) * robots >> 32];
    const int place = robot.place;
    const int ahead = robot.route[place];
    if (ahead == 0) [[unlikely]] {
      delivered += robot.work(random);
      if (delivered < orders) continue;
      steps += now;
      return true;
    }
    const int clear = vacant[ahead];
    const int dodge = dodges[random & 3];
    const int aside = place + (dodge & -vacant[place + dodge]);
    const int next = aside ^ ((aside ^ ahead) & -clear);
    vacant[place] = 1, vacant[next] = 0, robot.place = next;
    robot.charge -= clear & static_cast<int>(random < threshold(0.1) >> 32);
    if (robot.charge == 0) [[unlikely]] {
      steps += now;
      return false;
    }
  }
}

}  // namespace

int main(int count, char** arguments) { return measure<run>(count, arguments); }
