#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include <string>
#include "kernel/simulation/simulator.h"
#include "kernel/smc/methods/scheduler_search.h"
#include "kernel/smc/solver_state.h"
#include "kernel/smc/stats/sample_statistics.h"

/// The data that the coordinator and the workers of a check exchange: the parameters of a batch, and the
/// counts and sums that its runs produce.
namespace assay::smc {

/// The counts and sums of some runs of one query. Adding tallies is exact, so the total does not depend on
/// how the runs are grouped.
struct Tally {
  static constexpr std::uint64_t no_run = UINT64_MAX;

  stats::SampleStatistics statistics;
  std::uint64_t steps = 0;
  /// The lowest run number with each verdict.
  std::array<std::uint64_t, 4> first_runs{no_run, no_run, no_run, no_run};
  /// Runs that faulted up to the horizon or, with no horizon, up to their verdict.
  std::uint64_t faults = 0;
  std::uint64_t undecided_faults = 0;  ///< Runs that faulted and are undecided.
  std::uint64_t first_fault = no_run;
  std::uint64_t triggered = 0;  ///< Runs in which the property's trigger occurred. See logic::Query.

  std::uint64_t runs() const { return statistics.counts.runs; }
  /// The undecided runs that did not fault. The step cap or the horizon ended them.
  std::uint64_t truncated_runs() const { return statistics.counts.undecided - undecided_faults; }
  std::optional<std::uint64_t> first_faulted_run() const {
    return faults > 0 ? std::optional(first_fault) : std::nullopt;
  }

  std::optional<std::uint64_t> first_run(simulation::RunVerdict verdict) const {
    const std::uint64_t run = first_runs.at(static_cast<std::size_t>(verdict));
    return run == no_run ? std::nullopt : std::optional(run);
  }

  void add_run(std::uint64_t run, const simulation::RunOutcome& outcome) {
    const simulation::RunVerdict verdict = outcome.verdict;
    ++statistics.counts.runs;
    statistics.counts.successes += static_cast<std::uint64_t>(verdict == simulation::RunVerdict::Satisfied);
    statistics.counts.undecided += static_cast<std::uint64_t>(verdict == simulation::RunVerdict::Undecided);
    std::uint64_t& first = first_runs[static_cast<std::size_t>(verdict)];
    first = std::min(first, run);
    steps += outcome.steps;
    triggered += static_cast<std::uint64_t>(outcome.triggered);
    if (!outcome.faulted) return;
    ++faults;
    undecided_faults += static_cast<std::uint64_t>(verdict == simulation::RunVerdict::Undecided);
    first_fault = std::min(first_fault, run);
  }

  /// Adds runs that have not faulted, and of which none is the first with its verdict.
  void add_decided_runs(std::uint64_t count, const simulation::OutcomeSums& sums) {
    statistics.counts.runs += count;
    statistics.counts.successes += sums.satisfied;
    triggered += sums.triggered;
    steps += sums.steps;
  }

  void add(const Tally& other) {
    statistics.add(other.statistics);
    steps += other.steps;
    faults += other.faults;
    undecided_faults += other.undecided_faults;
    first_fault = std::min(first_fault, other.first_fault);
    triggered += other.triggered;
    for (std::size_t i = 0; i < first_runs.size(); ++i)
      first_runs.at(i) = std::min(first_runs.at(i), other.first_runs.at(i));
  }
};

/// The payload of a lease of a check job.
struct CheckBatch {
  std::vector<bool> watched;  ///< For each query of the stream, whether it needs runs of this batch.
  /// The batch is tallied in segments, so that a query can stop wherever its stopping rule is tested. These
  /// are the exclusive ends of the segments, as run numbers. The last is the end of the batch.
  std::vector<std::uint64_t> segment_ends;
  /// Set if the query has a pilot. The candidates of a scheduler search are left out. While the tuning is not
  /// finished, the units belong to the pilot.
  std::optional<methods::Tuning> tuning;
  std::vector<methods::SchedulerTrial> trials;  ///< During a scheduler search, one for each unit.
  std::optional<std::uint64_t> only_query;      ///< Set for the runs of a LaterStream.
  std::optional<SolverBatch> solver;            ///< If it is set, the batch has no runs.
  double expected_remaining_runs = 0;  ///< A guess for the whole stream, from the start of this batch.
};

/// The result of a batch for one query. It is empty if the query was not watched.
struct BatchResult {
  std::vector<Tally> segments;
  std::vector<std::uint8_t> verdicts;  ///< One for each run, if the request keeps verdicts.
  std::vector<double> rewards;
  std::optional<methods::Tuning> tuning;  ///< The new tuning, if the batch was a pilot stage.
  std::vector<double> scores;             ///< One for each scheduler trial.
  std::string error;  ///< The first error, rendered. Empty for an error that RunReplay can reproduce.
};

}  // namespace assay::smc
