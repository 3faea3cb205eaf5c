#include "kernel/tesl/concretization.h"

#include <random>

namespace assay::tesl {
namespace {

constexpr int tries = 12;
constexpr std::int64_t reach = 10;
constexpr std::int64_t grain = 1000;

}  // namespace

Scenarios concretization_of(const Solver& solver, const Run& run, const Clocks& clocks,
                            std::optional<std::uint64_t> instant, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  Scenarios made;
  for (const Clock clock : clocks) {
    const ClockInfo& info = run.model->clocks[clock];
    std::optional<Rational> before;
    for (std::size_t i = 0; i < run.instants.size(); ++i) {
      const bool is_meant = instant.value_or(i + 1) == i + 1;
      if (is_meant && run.instants[i][clock] == free_value) made[i + 1].literals.push_back({clock, false});
      if (run.tag(i, clock)) before = run.tag(i, clock);
      if (!is_meant || !info.is_tagged || run.tag(i, clock)) continue;
      std::optional<Rational> after;
      for (std::size_t later = i + 1; later < run.instants.size() && !after; ++later)
        after = run.tag(later, clock);
      const Rational low = before.value_or(after.value_or(reach) - reach);
      Rational width = after.value_or(low + reach) - low;
      auto& tags = made[i + 1].tags;
      for (int left = tries; left > 0;
           --left, width = width / 2) {  // An earlier date is less likely to overshoot a pending tick.
        const Rational drawn = low + width * static_cast<std::int64_t>(random() % (grain + 1)) / grain;
        tags.emplace_back(clock, info.type == TagType::Integer ? drawn.floor() : drawn);
        if (solver.would_survive(made)) {
          before = tags.back().second;
          break;
        }
        tags.pop_back();
      }
    }
  }
  return made;
}

}  // namespace assay::tesl
