// transfer.prism: P=? [ !"given_up" U "done" ]. At most five commands are enabled at once: one of each
// module, and the disk's. They are the bits of one word, and a step updates only the bits that it can change.

#include "common.h"

namespace {

constexpr int chunks = 32, timeout = 10, retries = 4, buffer = 3;
constexpr int syn = 1, data = 2, fin = 4, nak = 5;
enum Part : std::uint8_t { Sender = 1, Forward = 2, Receiver = 4, Backward = 8, Disk = 16 };
enum SenderState : std::uint8_t { Read, Send, Wait };
enum LineState : std::uint8_t { Free, InFlight, Arrived, Damaged };
enum ReceiverState : std::uint8_t { Listen, Inspect, Store, Reply };

bool run(Rng& rng, long& steps) {
  int sender = Send;
  int forward = Free;
  int receiver = Listen;
  int backward = Free;
  int sending = syn;  // It stands for the sender's phase and its bit.
  int chunk = 0;
  int timer = 0;
  int tries = 0;
  int frame = 0;
  int kind = 0;
  int ack = 0;
  int expected = data;
  int stored = 0;
  bool noisy = false;
  unsigned enabled = Sender | Forward;
  const auto enable = [&](Part part, bool on) { enabled = (enabled & ~part) | on * part; };
  while (true) {
    ++steps;
    const std::uint64_t bits = rng.next();
    const auto coin = [bits](double p) { return bits << 32 < threshold(p); };
    const std::uint64_t part = any_member(enabled, bits >> 32);
    if (part == Sender) {
      if (sender == Wait) {
        if (timer++ < timeout) continue;
        if (tries++ == retries) return false;
        sender = Send, enable(Sender, forward == Free);
      } else if (sender == Send) {
        sender = Wait, timer = 0, forward = InFlight, frame = sending;
      } else if (coin(0.7)) {
        sender = Send, enable(Sender, forward == Free);
      }
    } else if (part == Forward) {
      if (forward == Free) {
        noisy = noisy ? !coin(0.05) : coin(0.02);
        continue;
      }
      if (forward == InFlight) {
        if (noisy ? coin(0.8) : coin(0.99)) {
          const bool intact = noisy ? coin(0.5) : coin(0.97);
          forward = intact ? Arrived : Damaged;
          enable(Forward, receiver == Listen);
          continue;
        }
      } else {
        receiver = forward == Arrived ? Inspect : Reply, kind = forward == Arrived ? frame : nak;
        enable(Receiver, forward == Arrived || backward == Free);
      }
      forward = Free, enable(Sender, true);
    } else if (part == Disk) {
      stored -= coin(0.15), enable(Disk, stored > 0);
    } else if (part == Receiver) {
      if (receiver == Reply) {
        backward = InFlight, ack = kind, enable(Backward, true);
      } else if (receiver == Store || kind != expected) {
        if (receiver == Store) ++stored, expected ^= 1, enable(Disk, true);
        receiver = Reply, enable(Receiver, backward == Free);
        continue;
      } else if (stored < buffer) {
        receiver = Store;
        continue;
      }
      receiver = Listen, enable(Receiver, false), enable(Forward, true);
    } else {
      if (backward == InFlight) {
        backward = Arrived;
        if (noisy ? coin(0.7) : coin(0.99)) continue;
      } else if (sender == Wait && ack == sending) {
        if (sending == fin) return true;
        tries = 0, sender = Read;
        if (sending == syn)
          sending = data;
        else if (++chunk < chunks)
          sending ^= 1;
        else
          sending = fin, sender = Send, enable(Sender, forward == Free);
      } else if (ack == nak && sending != syn && sending != fin) {
        timer = timeout;
      }
      backward = Free, enable(Backward, false), enable(Receiver, receiver != Listen);
    }
  }
}

}  // namespace

int main(int count, char** arguments) { return measure<run>(count, arguments); }
