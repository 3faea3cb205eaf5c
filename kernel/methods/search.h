#pragma once

#include "kernel/methods/rig.h"
#include "kernel/methods/setup.h"

/// Searches for a good scheduler by a tournament among random candidates, in the manner of successive
/// halving. The scores are biased by selection, so they are never reported: fresh runs evaluate the winner.
namespace assay::methods {

/// Simulates random schedulers to measure the length of their runs. Returns a tournament with as many
/// candidates as the work budget allows.
Search sound(const Brief& brief, const Tuning& tuning, const Bench& bench);

/// A block of runs under one scheduler. All candidates of a round use common random numbers.
struct Trial {
  SchedulerId scheduler;
  std::uint64_t first_run;
};

/// Returns the trial `offset` positions after the next one. That trial must belong to the current round.
Trial trial_ahead(const Search& search, std::uint64_t offset);

/// Runs the trials and writes their scores. The simulator must use the tournament's step cap. The
/// tournament's list of candidates is not read.
void score(Rig& rig, const Dials& dials, const stats::Quantity& quantity, const Search& search,
           std::span<const Trial> trials, std::span<double> scores);

/// Merges the scores of the next trials. Returns the winner after the last round.
std::optional<SchedulerId> absorb(Search& search, std::span<const double> scores);

}  // namespace assay::methods
