#include "kernel/smc/query_state.h"

#include <limits>
#include <span>

#include "kernel/support/errors.h"
#include "kernel/support/option.h"

namespace assay::smc {
namespace {

template <class T>
void append_runs(std::vector<T>& to, const std::vector<T>& from, std::uint64_t first, std::uint64_t count) {
  if (from.empty()) return;
  ensure(first <= from.size() && count <= from.size() - first, "a result lacks some of its runs");
  const std::span<const T> part = std::span(from).subspan(first, count);
  to.insert(to.end(), part.begin(), part.end());
}

stats::Estimate nan_if_meaningless(stats::Estimate estimate, const QueryState& query_state) {
  if (is_estimate_meaningless(query_state.plan, query_state.tally.statistics))
    estimate.value = estimate.standard_error = NAN;
  return estimate;
}

}  // namespace

std::optional<std::uint64_t> QueryState::merge_result(UnitRange runs, const BatchResult& batch_result) {
  std::uint64_t end = runs.first;
  for (const Tally& segment : batch_result.segments) {
    const std::uint64_t begin = end;
    end += segment.runs();
    if (!is_active() || end <= tally.runs()) continue;
    const std::uint64_t look = plan.next_look(begin);
    ensure(begin == tally.runs() && end <= look, "a batch was cut in the wrong places");
    if (const auto run = segment.first_run(simulation::RunVerdict::Error)) return run;

    if (begin == plan.fixed_runs) plan.fixed_bounds = estimate_mean(plan, tally.statistics).bounds;
    tally.add(segment);
    append_runs(verdicts, batch_result.verdicts, begin - runs.first, segment.runs());
    append_runs(rewards, batch_result.rewards, begin - runs.first, segment.runs());
    if (end != look) continue;
    if (is_convergence_point(end)) history.push_back(convergence_point());
    stop_reason = stats::stop_reason(plan, tally.statistics);
    // The numerical engine does not say where a script faults, so it must not replace runs that do.
    if ((is_convergence_point(end) || !is_active()) && tally.faults == 0)
      solver.observe_sampling(plan, tally.statistics, tally.steps, stop_reason);
  }
  return std::nullopt;
}

void QueryState::set_quantity(const stats::EstimatedQuantity& quantity) {
  is_planned = true;
  if (quantity == plan.quantity && quantity.is_proportion())
    return;  // The initial plan already fits, and finding its number of runs again would be slow.
  plan.quantity = quantity;
  plan.fixed_runs = make_plan(plan.goal, quantity).fixed_runs;
}

void QueryState::fail(std::string message, std::optional<std::uint64_t> run) {
  *this = {.is_planned = true,
           .plan = plan,
           .error = std::move(message),
           .tuning = std::move(tuning),
           .counts_triggers = counts_triggers};
  plan.fixed_bounds.reset();
  tally.first_runs.at(static_cast<std::size_t>(simulation::RunVerdict::Error)) = run.value_or(Tally::no_run);
}

void QueryState::accept(numeric::Solution solution) {
  if (solver.has_raced || is_active())
    *this = {.plan = plan, .relevant_steps = relevant_steps, .solver = solver};
  is_planned = true;
  stop_reason = stats::StopReason::GoalMet;
  solver.solution = std::move(solution);
}

void QueryState::plan_pilot_after_solver(bool is_long_run) {
  if (!is_active() || !is_piloting() || !tuning->scheduler || is_long_run) return;
  tuning->stages.insert(tuning->stages.begin(), methods::PilotStage::ChoiceDetection);
  if (!solver.solution || solver.solution->scheduler.empty()) return;
  tuning->learned_scheduler = solver.solution->scheduler;
  tuning->stages.push_back(methods::PilotStage::LearnedScheduler);
}

void QueryState::extend(const stats::Precision& precision) {
  plan.extension = precision;
  if (stop_reason != stats::StopReason::NotStopped && !solver.is_solved())
    stop_reason = stats::stop_reason(plan, tally.statistics);
}

std::optional<stats::Estimate> QueryState::sampled_estimate() const {
  if ((!plan.quantity.is_complement && plan.quantity.optimum == Optimum::None) || solver.is_solved())
    return std::nullopt;
  return nan_if_meaningless(estimate_mean(plan, tally.statistics), *this);
}

std::vector<std::string> QueryState::warnings() const {
  std::vector<std::string> all = solver.is_solved() ? solver.solution->warnings : std::vector<std::string>{};
  if (solver.solution && !solver.solution->scheduler_warning.empty())
    all.push_back(solver.solution->scheduler_warning);
  if (solver.is_solved() || tally.runs() == 0) return all;
  if (tuning) all.insert(all.end(), tuning->warnings.begin(), tuning->warnings.end());
  if (is_contradicted_by_plain_runs(plan, tally.statistics))
    all.emplace_back(fmt::format(
        "plain runs contradict the faster method, so this is their result; without {} they get all the time",
        Option::Rare));
  else if (plan.quantity.is_weighted() && is_dominated_by_one_sample(tally.statistics))
    all.emplace_back(
        "one sample holds over a tenth of the sum, so the estimate may well be too low; make more");
  if (plan.quantity.sampling == stats::SamplingMethod::BatchMeans && tally.runs() > 1 &&
      tally.statistics.lower_summary().standard_deviation == 0)
    all.emplace_back(
        "all runs have the same average; what is too rare or too slow for them to meet is left out");
  if (!plan.goal.quantiles.empty() && !plan.quantity.has_distribution)
    all.emplace_back(
        "it has no distribution; only plain runs of a reward, or of one F, U or G from time 0, give one");
  if (plan.goal.indifference && plan.quantity.threshold && !plan.uses_sprt())
    all.emplace_back(fmt::format("{} is only for plain runs of a probability, and has no effect here",
                                 Option::Indifference));
  return all;
}

ConvergencePoint QueryState::convergence_point() const {
  return {tally.statistics.counts, plan.quantity.is_proportion() ? std::numeric_limits<double>::quiet_NaN()
                                                                 : tally.statistics.lower_summary().mean};
}

stats::Estimate QueryState::estimate() const {
  return nan_if_meaningless(stats::estimate(plan, tally.statistics), *this);
}

stats::EmpiricalDistribution QueryState::distribution() const {
  const bool is_time_cut = !plan.quantity.is_reward && relevant_steps && relevant_steps->is_truncated;
  return stats::estimate_distribution(plan, tally.statistics,
                                      is_time_cut ? std::optional(relevant_steps->last) : std::nullopt);
}

}  // namespace assay::smc
