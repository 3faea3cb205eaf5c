// kinase.prism: P=? [ F<=20 "peak" ], by Gillespie's direct method. Rates are whole thousandths, which makes
// their sums quick. Most steps are one of the six reactions of the two enzymes. No predictor can guess which,
// so those have no branch.

#include "common.h"

namespace {

constexpr int most = 1000, kinases = 500, peak = 320;
constexpr double deadline = 20. / 1000;

bool run(Rng& rng, long& steps) {
  std::int64_t free = 300;
  std::int64_t active = 0;
  std::int64_t plain = kinases;
  std::int64_t docked = 0;
  std::int64_t signal = 0;
  std::int64_t caught = 0;
  std::int64_t mrna = 0;
  std::int64_t phosphatase = 100;
  for (double t = 0; signal < peak;) {
    const double delay = rng.exponential();
    const std::uint64_t bits = rng.next();
    const std::int64_t dock = 4 * active * plain;
    const std::int64_t leave_receptor = dock + 2000 * docked;
    const std::int64_t seize = leave_receptor + 3 * signal * phosphatase;
    const std::int64_t leave_phosphatase = seize + 1600 * caught;
    const std::int64_t make = free + active + docked < most ? 6000 : 0;
    const std::int64_t transcribe = mrna < most ? 30 * signal : 0;
    const std::int64_t translate = phosphatase + caught < most ? 800 * mrna : 0;
    const std::int64_t total = leave_phosphatase + (420 * free + 150 * active + make) +
                               (transcribe + 200 * mrna + translate + 50 * phosphatase);
    ++steps;
    t += delay / static_cast<double>(total);
    if (t > deadline) return false;
    std::int64_t x = static_cast<std::int64_t>(bits >> 32) * total >> 32;
    if (x < leave_phosphatase) [[likely]] {
      const std::int64_t docks = x < dock;
      const std::int64_t leaves_receptor = (x < leave_receptor) - docks;
      const std::int64_t leaves_phosphatase = x >= seize;
      const std::int64_t seized = (x >= leave_receptor) - leaves_phosphatase;
      const std::int64_t converted = bits << 32 < threshold(0.75);  // The share is the same for both enzymes.
      const std::int64_t to_signal = (leaves_receptor & converted) | (leaves_phosphatase & ~converted);
      docked += docks - leaves_receptor, active -= docks - leaves_receptor;
      caught += seized - leaves_phosphatase, phosphatase -= seized - leaves_phosphatase;
      signal += to_signal - seized, plain += leaves_receptor + leaves_phosphatase - to_signal - docks;
    } else if (x -= leave_phosphatase; x < 420 * free) {
      active += x < 400 * free, --free;
    } else if (x -= 420 * free; x < translate) {
      ++phosphatase;
    } else if (x -= translate; x < 150 * active) {
      free += x < 100 * active, --active;
    } else if (x -= 150 * active; x < transcribe) {
      ++mrna;
    } else if (x -= transcribe; x < 50 * phosphatase) {
      --phosphatase;
    } else if (x -= 50 * phosphatase; x < make) {
      ++free;
    } else {
      --mrna;
    }
  }
  return true;
}

}  // namespace

int main(int count, char** arguments) { return measure<run>(count, arguments); }
