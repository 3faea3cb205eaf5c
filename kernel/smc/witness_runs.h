#pragma once

#include "kernel/smc/check_job.h"
#include "kernel/smc/run_replay.h"
#include "kernel/support/stopwatch.h"

/// Chooses the runs of a check that are worth showing, and replays them. A check stores only their numbers.
namespace assay::smc {

struct WitnessRun {
  enum class Kind : std::uint8_t { Fault, Violation, Example };  ///< The most informative kind comes first.

  Kind kind;
  std::size_t query;
  std::uint64_t run;
};

/// Returns the most informative run of each property, at its longest horizon, sorted by kind.
std::vector<WitnessRun> select_witness_runs(const CheckJob& job);

/// Replays the run, or only its beginning if it is very long.
RunReplay replay_witness_run(const CheckJob& job, const WitnessRun& witness);

/// Replays the first run of the query that faulted, and returns its fault. Returns nullopt if the result is
/// outdated. A check that was interrupted has to end soon, so it also gives up on a late fault once
/// `replaying` shows that replays have taken too long.
std::optional<Diagnostic> replay_first_fault(const CheckJob& job, std::size_t query,
                                             const Stopwatch& replaying);

}  // namespace assay::smc
