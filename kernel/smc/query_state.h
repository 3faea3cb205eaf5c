#pragma once

#include <bit>
#include <optional>
#include <string>
#include <vector>

#include "kernel/job.h"
#include "kernel/logic/horizon.h"
#include "kernel/smc/solver_state.h"
#include "kernel/smc/stats/distribution.h"
#include "kernel/smc/stats/stopping.h"
#include "kernel/smc/tally.h"

/// The sampling state of one query of a check. Runs are merged in the order of their numbers, and the
/// stopping rule is tested only at the run counts that the plan fixes. So the result does not depend on how
/// the runs were divided into batches.
///
/// A pilot is a preliminary phase that tunes the method of sampling, and its result is a methods::Tuning.
/// query_set.h defines queries and work streams.
namespace assay::smc {

/// The error of each query that was stopped by an error in another query.
inline constexpr std::string_view not_checked_error = "not checked, because of an error in another result";

/// A row of the convergence history: the statistics of the first `counts.runs` runs.
struct ConvergencePoint {
  stats::OutcomeCounts counts;
  double mean;  ///< The sample mean. NaN for a proportion, and in older files that do not store it.
};

/// The sampling plan of one query, and the statistics of its runs 0 to n - 1.
struct QueryState {
  /// Merges the runs of the batch that are new to this query, until its stopping rule holds. If a segment has
  /// a run with an error, this returns the number of that run and merges nothing from that segment.
  std::optional<std::uint64_t> merge_result(UnitRange runs, const BatchResult& batch_result);
  /// Sets what the query estimates, and completes the plan. Call it before any run is merged.
  void set_quantity(const stats::EstimatedQuantity& quantity);
  /// Records an error and discards the statistics, because no estimate from an erroneous model can be
  /// trusted.
  void fail(std::string message, std::optional<std::uint64_t> run);
  /// Takes a final solution of the numerical engine, which ends the sampling.
  void accept(numeric::Solution solution);
  /// Call it when the first turn of the numerical engine has ended. If that has left an optimum open, this
  /// extends the pilot, which has not begun.
  void plan_pilot_after_solver(bool is_long_run);
  /// Sets a tighter precision. Sampling resumes unless that precision is already met.
  void extend(const stats::Precision& precision);

  /// Whether the history has a row for this number of runs: 64, 128, 256 and so on.
  static bool is_convergence_point(std::uint64_t runs) { return runs >= 64 && std::has_single_bit(runs); }

  /// Whether more runs or a task of the numerical engine are still to come.
  bool is_open() const { return is_active() || solver.is_pending; }
  /// Whether more runs are still to come.
  bool is_active() const { return stop_reason == stats::StopReason::NotStopped && error.empty(); }
  /// Whether the check has switched by itself from plain runs to a rare-event method.
  bool has_turned_to_rare_method() const {
    return solver.wants_rare_method && tuning && !tuning->stops_at_choices;
  }
  bool is_piloting() const { return tuning && !tuning->is_finished(); }
  /// The number of units of the stream that come before run 0.
  std::uint64_t pilot_units() const { return tuning ? tuning->units : 0; }
  /// The value is NaN if undecided runs make it meaningless.
  stats::Estimate estimate() const;
  stats::EmpiricalDistribution distribution() const;
  /// Whether it was the horizon, and not the step cap `max_steps`, that ended the undecided runs without a
  /// fault.
  bool is_truncated_by_horizon(std::uint32_t max_steps) const {
    return plan.quantity.is_reward && relevant_steps && relevant_steps->is_truncated &&
           relevant_steps->last <= max_steps;
  }
  ConvergencePoint convergence_point() const;
  /// The number of runs in which the property's trigger occurred, if triggers are counted.
  std::optional<std::uint64_t> triggered() const {
    const bool marks_choices_instead = tuning && tuning->stops_at_choices;
    return counts_triggers && !marks_choices_instead ? std::optional(tally.triggered) : std::nullopt;
  }
  /// The estimate of what was sampled, if that differs from the requested quantity. It is either the
  /// complement, or the value under one scheduler.
  std::optional<stats::Estimate> sampled_estimate() const;
  /// Warnings about an approximate result that may be unreliable, and about options that had no effect.
  std::vector<std::string> warnings() const;

  bool is_planned = false;  ///< While this is false, `plan.quantity` is only a conservative guess.
  stats::SamplingPlan plan;
  Tally tally;
  stats::StopReason stop_reason = stats::StopReason::NotStopped;
  std::string error;                      ///< A rendered diagnostic, or empty.
  std::optional<methods::Tuning> tuning;  ///< Set if the query has a pilot.
  bool counts_triggers = false;
  std::optional<logic::RelevantSteps> relevant_steps;  ///< Set if the query has a horizon and is planned.
  std::vector<ConvergencePoint> history;
  std::vector<std::uint8_t> verdicts;  ///< One for each run, if the request keeps verdicts.
  std::vector<double> rewards;
  SolverState solver;
};

}  // namespace assay::smc
