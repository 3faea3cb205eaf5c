// spooler.req, `delivers`: no client gives up a job in 400 ticks. One step is one tick.
// Each stage reads its messages before the stage that feeds it writes the next.

#include "common.h"

namespace {

constexpr int ticks = 400, client_count = 3, timeout = 20, most_tries = 3, slots = 4, reboot = 35, none = -1;
constexpr double arrival = 0.04, loss = 0.08, crash = 0.001;

/// It is idle while its timer is 0.
struct Client {
  int backlog = 0, bit = 0, job = 0, timer = 0, tries = 0, sent = none, arriving = none;
};

bool run(Rng& rng, long& steps) {
  std::array<Client, client_count> clients;
  unsigned head = 0;
  unsigned length = 0;
  std::array<int, slots> queue{};
  std::array<int, client_count> expected{};
  int work = 0;
  int down = 0;
  int ack_sent = none;
  int ack_arriving = none;
  const auto link = [&](int message) { return message != none && !rng.chance(loss) ? message : none; };
  for (int tick = 1; tick <= ticks; ++tick) {
    ++steps;
    const int ack = ack_arriving;
    ack_arriving = link(ack_sent), ack_sent = none;
    if (down) {
      --down;
    } else {
      for (const Client& c : clients)
        if (c.arriving != none && length < slots) queue[(head + length++) % slots] = c.arriving;
      if (length) {
        const int job = queue[head];
        const int client = job >> 1 & 3;
        if (!work) work = (job & 1) == expected[client] ? job >> 3 : 1;
        if (!--work) expected[client] = ~job & 1, ack_sent = job & 7, head = (head + 1) % slots, --length;
      }
      if (rng.chance(crash)) down = reboot, length = 0, work = 0;
    }
#pragma GCC unroll 3
    for (int id = 0; id < client_count; ++id) {
      Client& c = clients[id];
      c.arriving = link(c.sent), c.sent = none;
      c.backlog += rng.chance(arrival);
      if (!c.timer) {
        if (c.backlog)
          c.sent = c.job = 8 * (1 + rng.below(4)) + 2 * id + c.bit, c.tries = 1, c.timer = timeout;
      } else if (ack == 2 * id + c.bit) {
        --c.backlog, c.bit ^= 1, c.timer = 0;
      } else if (!--c.timer) {
        if (c.tries++ == most_tries) return false;
        c.sent = c.job, c.timer = timeout;
      }
    }
  }
  return true;
}

}  // namespace

int main(int count, char** arguments) { return measure<run>(count, arguments); }
