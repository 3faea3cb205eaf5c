#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include <string>
#include "kernel/methods/search.h"
#include "kernel/sim/run.h"
#include "kernel/stats/evidence.h"

/// The data that the coordinator and the workers of a check exchange: the parameters of a batch, and the
/// counts and sums that its runs produce.
namespace assay::jobs {

/// The counts and sums of some runs of one query. Adding tallies is exact, so the total does not depend on
/// how the runs are grouped.
struct Tally {
  static constexpr std::uint64_t no_run = UINT64_MAX;

  stats::Evidence evidence;
  std::uint64_t steps = 0;
  /// The lowest run number with each verdict.
  std::array<std::uint64_t, 4> first_runs{no_run, no_run, no_run, no_run};
  /// Runs that faulted up to the horizon or, with no horizon, up to their verdict.
  std::uint64_t faults = 0;
  std::uint64_t cut_short = 0;  ///< Runs that faulted and are undecided.
  std::uint64_t first_fault = no_run;
  std::uint64_t triggered = 0;

  std::uint64_t runs() const { return evidence.counts.runs; }
  /// The undecided runs that did not fault. The step cap or the horizon ended them.
  std::uint64_t capped() const { return evidence.counts.undecided - cut_short; }
  std::optional<std::uint64_t> first_faulted_run() const {
    return faults > 0 ? std::optional(first_fault) : std::nullopt;
  }

  std::optional<std::uint64_t> first_run(sim::Verdict verdict) const {
    const std::uint64_t run = first_runs.at(static_cast<std::size_t>(verdict));
    return run == no_run ? std::nullopt : std::optional(run);
  }

  void count(std::uint64_t run, const sim::Outcome& outcome) {
    const sim::Verdict verdict = outcome.verdict;
    ++evidence.counts.runs;
    evidence.counts.successes += static_cast<std::uint64_t>(verdict == sim::Verdict::Satisfied);
    evidence.counts.undecided += static_cast<std::uint64_t>(verdict == sim::Verdict::Undecided);
    std::uint64_t& first = first_runs[static_cast<std::size_t>(verdict)];
    first = std::min(first, run);
    steps += outcome.steps;
    triggered += static_cast<std::uint64_t>(outcome.triggered);
    if (!outcome.faulted) return;
    ++faults;
    cut_short += static_cast<std::uint64_t>(verdict == sim::Verdict::Undecided);
    first_fault = std::min(first_fault, run);
  }

  void add(const Tally& other) {
    evidence.add(other.evidence);
    steps += other.steps;
    faults += other.faults;
    cut_short += other.cut_short;
    first_fault = std::min(first_fault, other.first_fault);
    triggered += other.triggered;
    for (std::size_t i = 0; i < first_runs.size(); ++i)
      first_runs.at(i) = std::min(first_runs.at(i), other.first_runs.at(i));
  }
};

/// The payload of a lease of a check job.
struct CheckBatch {
  std::vector<bool> watched;        ///< For each query of the stream, whether it needs runs of this batch.
  /// The batch is tallied in segments, so that a query can stop wherever its stopping rule is tested. These
  /// are the exclusive ends of the segments, as run numbers. The last is the end of the batch.
  std::vector<std::uint64_t> cuts;
  /// Set if the query has a pilot. The candidates of a scheduler search are left out. While the tuning is not
  /// finished, the units belong to the pilot.
  std::optional<methods::Tuning> tuning;
  std::vector<methods::Trial> trials;  ///< During a scheduler search, one for each unit.
  double runs_to_come = 0;             ///< A guess for the whole stream, from the start of this batch.
};

/// The result of a batch for one query. It is empty if the query was not watched.
struct Yield {
  std::vector<Tally> segments;
  std::vector<std::uint8_t> verdicts;  ///< One for each run, if the request keeps verdicts.
  std::vector<double> rewards;
  std::optional<methods::Tuning> tuning;  ///< The new tuning, if the batch was a pilot stage.
  std::vector<double> scores;             ///< One for each scheduler trial.
  std::string error;  ///< The first error, rendered. Empty for an error that RunReplay can reproduce.
};

}  // namespace assay::jobs
