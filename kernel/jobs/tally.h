#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "kernel/sim/run.h"
#include "kernel/stats/evidence.h"

namespace assay::jobs {

/// What some runs have shown of one question. It adds up exactly, in any grouping.
struct Tally {
  static constexpr std::uint64_t no_run = UINT64_MAX;

  stats::Evidence evidence;
  std::uint64_t steps = 0;
  std::array<std::uint64_t, 4> first_runs{no_run, no_run, no_run, no_run};  ///< By verdict.

  std::uint64_t runs() const { return evidence.counts.runs; }

  std::optional<std::uint64_t> first_run(sim::Verdict verdict) const {
    const std::uint64_t run = first_runs.at(static_cast<std::size_t>(verdict));
    return run == no_run ? std::nullopt : std::optional(run);
  }

  void count(std::uint64_t run, sim::Verdict verdict) {
    ++evidence.counts.runs;
    evidence.counts.successes += static_cast<std::uint64_t>(verdict == sim::Verdict::Satisfied);
    evidence.counts.undecided += static_cast<std::uint64_t>(verdict == sim::Verdict::Undecided);
    std::uint64_t& first = first_runs[static_cast<std::size_t>(verdict)];
    first = std::min(first, run);
  }

  void add(const Tally& other) {
    evidence.add(other.evidence);
    steps += other.steps;
    for (std::size_t i = 0; i < first_runs.size(); ++i)
      first_runs.at(i) = std::min(first_runs.at(i), other.first_runs.at(i));
  }
};

/// What a worker is told with a batch of runs.
struct CheckBatch {
  std::vector<bool> watched;        ///< By question of the strand.
  std::vector<std::uint64_t> cuts;  ///< Where each segment ends. The last is the end of the batch.
};

/// What a batch has shown of one question. All empty if that was not watched.
struct Yield {
  std::vector<Tally> segments;
  std::vector<std::uint8_t> verdicts;  ///< Of each run, if they are kept.
  std::vector<double> rewards;
};

}  // namespace assay::jobs
