#include "kernel/smc/solver_state.h"

namespace assay::smc {
namespace {

/// Plain runs give a sound interval, and the rare-event methods only an approximate one. So plain runs are
/// given up only if they are forecast to need this many steps.
constexpr double min_steps_for_rare_method = 0x1p32;

/// Limits of work are powers of 4, so that a slightly higher forecast does not repeat a turn.
double power_of_four_below(double work) {
  int exponent = 0;
  std::frexp(work, &exponent);
  return std::ldexp(1.0, (exponent - 1) / 2 * 2);
}

bool has_answered(const stats::SamplingPlan& plan, const stats::SampleStatistics& statistics,
                  stats::StopReason stop_reason) {
  if (plan.quantity.threshold) return threshold_verdict(plan, statistics).has_value();
  return stop_reason == stats::StopReason::GoalMet &&
         estimate(plan, statistics).guarantee <= stats::Guarantee::Sound;
}

}  // namespace

void SolverState::observe_sampling(const stats::SamplingPlan& plan, const stats::SampleStatistics& statistics,
                                   std::uint64_t steps, stats::StopReason stop_reason) {
  if (min_steps == numeric::infinity || wants_rare_method) return;
  if (stop_reason != stats::StopReason::NotStopped) {
    if (!has_answered(plan, statistics, stop_reason))
      wanted_work = std::max(wanted_work, solver_work::last_turn);
    return;
  }
  // Without a goal, the user has asked for as many runs as the time allows.
  if (!plan.precision().half_width && !plan.precision().runs) return;
  // If no run has succeeded yet, there may be no forecast. Then 16 times the runs so far are assumed.
  const auto runs = static_cast<double>(statistics.counts.runs);
  const double forecast =
      forecast_runs(plan, statistics).value_or(16 * runs) * (static_cast<double>(steps) / runs + 1);
  if (forecast < min_steps) return;
  wanted_work = std::max(wanted_work, power_of_four_below(forecast / 2));
  has_raced = true;
  const stats::EstimatedQuantity& quantity = plan.quantity;
  const bool is_rare =
      statistics.counts.successes + statistics.counts.undecided <= statistics.counts.runs / 10'000;
  wants_rare_method = forecast >= min_steps_for_rare_method && is_rare && runs >= 10'000 &&
                      plan.precision().relative && quantity.is_proportion() && !quantity.threshold &&
                      quantity.optimum == Optimum::None;
}

}  // namespace assay::smc
