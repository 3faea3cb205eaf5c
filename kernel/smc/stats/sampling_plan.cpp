#include "kernel/smc/stats/sampling_plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernel/support/diagnostic.h"
#include "kernel/support/option.h"

namespace assay::stats {

namespace {

constexpr std::uint64_t default_run_budget = 10'000'000;

/// Returns max(1e7, 1000 / d) runs, where d is the threshold's distance from 0 or 1. That is enough to decide
/// a probability that differs from the threshold by d / 6. A threshold of exactly 0 or 1 can only be refuted
/// by sampling, so it gets a smaller budget.
std::uint64_t hypothesis_test_budget(const EstimatedQuantity& quantity) {
  if (quantity.is_reward) return default_run_budget;
  const double margin = std::min(quantity.threshold->bound, 1 - quantity.threshold->bound);
  if (margin == 0) return default_run_budget / 100;
  return static_cast<std::uint64_t>(
      std::clamp<double>(std::round(1000 / margin), default_run_budget, max_runs));
}

/// The sample size for Okamoto's bound, which is the same as for the DKW band of a distribution.
std::uint64_t runs_for_margin(double margin, double alpha) {
  const double runs = std::ceil(std::log(2 / alpha) / (2 * margin * margin));
  return static_cast<std::uint64_t>(std::min<double>(runs, max_runs + 1));
}

std::uint64_t runs_for_proportion(const SamplingPlan& plan, double half_width) {
  const std::uint64_t runs = plan.goal.method == IntervalMethod::Okamoto || plan.quantity.has_distribution
                                 ? runs_for_margin(half_width, plan.fixed_alpha())
                                 : runs_for_half_width(half_width, plan.fixed_alpha());
  if (runs <= max_runs) return runs;
  reject(fmt::format("a half-width of {} needs more than the limit of {:.0e} runs", half_width,
                     static_cast<double>(max_runs)),
         fmt::format("for a small probability, {} or {} needs far fewer", Option::Relative, Option::Rare));
}

void check_dkw(const SamplingPlan& plan) {
  const EstimatedQuantity& quantity = plan.quantity;
  if (quantity.floor < 0)
    reject(fmt::format("{} dkw is not supported for values that may be negative", Option::Method));
  if (plan.fixed_runs && quantity.is_bounded()) return;
  if (plan.is_hypothesis_test())
    reject(fmt::format("{} dkw is for estimates, and not for thresholds", Option::Method));
  reject(
      fmt::format("{} dkw needs a fixed number of runs, and a bound on the reward of a run", Option::Method),
      quantity.is_bounded() ? fmt::format("give {}, without {}", Option::Runs, Option::Relative)
                            : fmt::format("the model implies none: give {}", Option::RewardBound));
}

void check_indifference(double threshold, double indifference) {
  if (threshold - indifference > 0 && threshold + indifference < 1) return;
  reject(fmt::format("{} {} around the threshold {} reaches 0 or 1", Option::Indifference, indifference,
                     threshold),
         "give a smaller one, or none");
}

}  // namespace

SamplingPlan make_plan(const SamplingGoal& goal, const EstimatedQuantity& quantity) {
  SamplingPlan plan{goal, quantity};
  if (quantity.sampling != SamplingMethod::Plain) return plan;
  const Precision& precision = goal.precision;
  if (!plan.is_hypothesis_test()) {
    // For a reward, a half-width does not fix the number of runs, because the worst-case variance would need
    // far more runs than the actual one. An unbounded reward has no fixed-sample interval at all.
    if (precision.runs && !precision.half_width && (quantity.is_bounded() || quantity.has_distribution))
      plan.fixed_runs = precision.runs;
    if (precision.half_width && !precision.relative && !quantity.is_reward)
      plan.fixed_runs = runs_for_proportion(plan, *precision.half_width);
  }
  if (goal.method == IntervalMethod::Dkw && quantity.is_reward) check_dkw(plan);
  if (plan.uses_fixed_sample_method() && !plan.fixed_runs)
    reject("this method needs a number of runs that is fixed in advance",
           fmt::format("give {}, or {} without {}", Option::Runs, Option::Epsilon, Option::Relative));
  if (plan.uses_sprt()) check_indifference(quantity.threshold->bound, *goal.indifference);
  return plan;
}

double SamplingPlan::alpha() const {
  const auto result_count = static_cast<double>(goal.family_size.value_or(quantity.term_count));
  return (1 - goal.confidence) / result_count / (quantity.has_distribution ? 2 : 1);
}

Precision SamplingPlan::precision() const {
  if (extension) return *extension;
  Precision wanted = goal.precision;
  if (is_hypothesis_test() && goal.is_default_precision)
    wanted = {.runs = wanted.runs.value_or(hypothesis_test_budget(quantity))};
  // An approximate interval gives no verdict, so only a precision goal can end the sampling.
  if (quantity.threshold && quantity.sampling != SamplingMethod::Plain && !wanted.half_width && !wanted.runs)
    wanted =
        quantity.is_weighted() ? Precision{default_rare_half_width, true} : Precision{default_half_width};
  if (quantity.pilot_found_no_path && wanted.relative)
    wanted.runs = goal.precision.runs.value_or(default_run_budget);
  return wanted;
}

std::uint64_t SamplingPlan::max_run_count() const {
  return std::min(run_limit, fixed_runs && !extension ? *fixed_runs : precision().runs.value_or(max_runs));
}

std::uint64_t SamplingPlan::next_look(std::uint64_t runs) const {
  // If a look can end the sampling, looks are at most 3% (or 64 runs) apart.
  const std::uint64_t spacing =
      std::max<std::uint64_t>(64, std::bit_floor(runs) / (has_known_run_count() ? 1 : 32));
  std::uint64_t look = (runs / spacing + 1) * spacing;
  for (const std::uint64_t due : {fixed_runs.value_or(0), max_run_count()}) {
    if (due > runs) look = std::min(look, due);
  }
  return look;
}

}  // namespace assay::stats
