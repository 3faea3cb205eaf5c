#pragma once

#include "kernel/smc/methods/batch_simulator.h"
#include "kernel/smc/methods/query_context.h"

/// Searches for a scheduler (see lightweight_scheduler.h) that maximises or minimises a query, by a
/// tournament among random candidates, in the manner of successive halving. The scores are biased by
/// selection, so they are never reported: fresh runs evaluate the winner.
namespace assay::methods {

/// Simulates random schedulers to measure the length of their runs. Returns a tournament with as many
/// candidates as the work budget allows.
SchedulerTournament estimate_search_budget(const QueryContext& context, const Tuning& tuning,
                                           const SimulatorFactory& factory);

/// A block of runs under one scheduler. All candidates of a round use the same random streams (common random
/// numbers), so that they are compared fairly.
struct SchedulerTrial {
  SchedulerId scheduler;
  std::uint64_t first_run;
};

/// Returns the trial `offset` positions after the next one. That trial must belong to the current round.
SchedulerTrial upcoming_trial(const SchedulerTournament& tournament, std::uint64_t offset);

/// Runs the trials and writes their scores. The simulator must use the tournament's step cap. The
/// tournament's list of candidates is not read.
void score_trials(BatchSimulator& simulator, const SchedulerParameters& scheduler_parameters,
                  const stats::EstimatedQuantity& quantity, const SchedulerTournament& tournament,
                  std::span<const SchedulerTrial> trials, std::span<double> scores);

/// Merges the scores of the next trials. Returns the winner after the last round.
std::optional<SchedulerId> merge_trial_scores(SchedulerTournament& tournament,
                                              std::span<const double> scores);

/// Simulates the tuning's learned scheduler and its numbered one on the same random streams, and removes the
/// worse one from it.
void keep_better_scheduler(const QueryContext& context, Tuning& tuning, const SimulatorFactory& factory);

}  // namespace assay::methods
