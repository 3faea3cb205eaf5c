#pragma once

#include "kernel/smc/methods/batch_simulator.h"
#include "kernel/smc/methods/query_context.h"

/// Runs the stages of the *pilot*: the trial runs that tune a method before the samples for the result are
/// taken. tuning.h lists the stages, and holds what they have found.
namespace assay::methods {

/// Returns a tuning that lists the pilot stages which this kind of query needs.
Tuning initial_tuning(const MethodOptions& options, Optimum optimum, bool is_long_run, bool is_probability);

/// Runs the first remaining stage, which must not be the scheduler search. Throws InputError or Cancelled.
Tuning run_next_stage(const QueryContext& context, Tuning tuning, const SimulatorFactory& factory);

/// Merges the scores of the next trials of the scheduler search, and ends that stage once there is a winner.
void merge_scores(Tuning& tuning, std::span<const double> scores);

}  // namespace assay::methods
