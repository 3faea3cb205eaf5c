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

namespace assay::jobs {

/// What some runs have shown of one question. It adds up exactly, in any grouping.
struct Tally {
  static constexpr std::uint64_t no_run = UINT64_MAX;

  stats::Evidence evidence;
  std::uint64_t steps = 0;
  std::array<std::uint64_t, 4> first_runs{no_run, no_run, no_run, no_run};  ///< By verdict.
  std::uint64_t faults = 0;     ///< Runs that faulted by the horizon or, without one, by their verdict.
  std::uint64_t cut_short = 0;  ///< Those of them that are undecided.
  std::uint64_t first_fault = no_run;
  std::uint64_t triggered = 0;

  std::uint64_t runs() const { return evidence.counts.runs; }
  /// Undecided runs that did not fault.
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

/// What a worker is told with a batch of units.
struct CheckBatch {
  std::vector<bool> watched;        ///< By question of the strand.
  std::vector<std::uint64_t> cuts;  ///< The runs at which segments end. The last is the end of the batch.
  /// Of a question with a pilot, but without a search's candidates. Until it is settled, the units are the
  /// pilot's.
  std::optional<methods::Tuning> tuning;
  std::vector<methods::Trial> trials;  ///< By unit of a search.
  double runs_to_come = 0;             ///< A guess, for the whole strand from this batch on.
};

/// What a batch has shown of one question. All empty if that was not watched.
struct Yield {
  std::vector<Tally> segments;
  std::vector<std::uint8_t> verdicts;  ///< Of each run, if they are kept.
  std::vector<double> rewards;
  std::optional<methods::Tuning> tuning;  ///< After a pilot's stage.
  std::vector<double> scores;             ///< By trial.
  std::string error;  ///< The first, rendered, if it is not that of a run which can be replayed.
};

}  // namespace assay::jobs
