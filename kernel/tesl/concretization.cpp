#include "kernel/tesl/concretization.h"

#include <random>

namespace assay::tesl {
namespace {

constexpr int max_draws = 12;
constexpr std::int64_t default_range = 10;
constexpr std::int64_t draw_resolution = 1000;

}  // namespace

ScenariosByInstant concretize_run(const PrefixSolver& solver, const TeslRun& run, const ClockIds& clocks,
                                  std::optional<std::uint64_t> instant, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  ScenariosByInstant scenarios;
  for (const ClockId clock : clocks) {
    const ClockInfo& info = run.model->clocks[clock];
    std::optional<Rational> before;
    for (std::size_t i = 0; i < run.instants.size(); ++i) {
      const bool is_selected = instant.value_or(i + 1) == i + 1;
      if (is_selected && run.instants[i][clock] == tick_free)
        scenarios[i + 1].literals.push_back({clock, false});
      if (run.tag(i, clock)) before = run.tag(i, clock);
      if (!is_selected || !info.is_tagged || run.tag(i, clock)) continue;
      std::optional<Rational> after;
      for (std::size_t later = i + 1; later < run.instants.size() && !after; ++later)
        after = run.tag(later, clock);
      const Rational low = before.value_or(after.value_or(default_range) - default_range);
      Rational width = after.value_or(low + default_range) - low;
      auto& tags = scenarios[i + 1].tags;
      for (int left = max_draws; left > 0;
           --left, width = width / 2) {  // A lower tag is less likely to pass the time of a required tick.
        const Rational drawn =
            low + width * static_cast<std::int64_t>(random() % (draw_resolution + 1)) / draw_resolution;
        tags.emplace_back(clock, info.type == TagType::Integer ? drawn.floor() : drawn);
        if (solver.is_satisfiable_with(scenarios)) {
          before = tags.back().second;
          break;
        }
        tags.pop_back();
      }
    }
  }
  return scenarios;
}

}  // namespace assay::tesl
