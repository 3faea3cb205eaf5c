#include "kernel/stats/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "kernel/base/diagnostic.h"

namespace assay::stats {

Plan make_plan(const Goal& goal, const Quantity& quantity) {
  Plan plan{goal, quantity};
  const Precision& precision = goal.precision;
  // A reward's worst case would need vastly more runs than its real spread does, so a half-width
  // fixes no number of runs for it. Without a ceiling, it has no interval for a fixed sample at all.
  if (precision.runs && !precision.half_width && quantity.is_bounded()) plan.fixed_runs = precision.runs;
  if (precision.half_width && !precision.relative && !quantity.is_reward) {
    plan.fixed_runs = runs_for_half_width(*precision.half_width, plan.fixed_alpha());
    if (*plan.fixed_runs > max_runs) {
      reject(fmt::format("a half-width of {} needs more than the limit of {:.0e} runs", *precision.half_width,
                         static_cast<double>(max_runs)),
             "for a small probability, --relative needs far fewer");
    }
  }
  if (goal.use_dkw && quantity.floor < 0)
    reject("--method dkw is not supported for values that may be negative");
  if (goal.use_dkw && quantity.is_reward && !plan.fixed_runs) {
    reject("--method dkw needs a fixed number of runs, and a bound on the reward of a run",
           quantity.is_bounded() ? "give --runs, without --relative"
                                 : "the model implies none: give --reward-bound");
  }
  return plan;
}

std::uint64_t Plan::last_run() const {
  return std::min(run_limit, fixed_runs && !extension ? *fixed_runs : precision().runs.value_or(max_runs));
}

std::uint64_t Plan::next_look(std::uint64_t runs) const {
  // Where a look can end the sampling, they are at most 3% apart.
  const std::uint64_t spacing = std::max<std::uint64_t>(64, std::bit_floor(runs) / (is_counted() ? 1 : 32));
  std::uint64_t look = (runs / spacing + 1) * spacing;
  for (const std::uint64_t due : {fixed_runs.value_or(0), last_run()}) {
    if (due > runs) look = std::min(look, due);
  }
  return look;
}

}  // namespace assay::stats
