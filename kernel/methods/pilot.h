#pragma once

#include "kernel/methods/rig.h"
#include "kernel/methods/setup.h"

/// Runs the stages of the pilot, which tunes a method before the samples that count are taken.
namespace assay::methods {

/// Returns a tuning that lists the pilot stages which this kind of query needs.
Tuning first_tuning(const Options& options, Optimum optimum, bool is_long_run, bool is_probability);

/// Runs the first remaining stage, which must not be the scheduler search. Throws InputError or Cancelled.
Tuning after_stage(const Brief& brief, Tuning tuning, const Bench& bench);

/// Merges the scores of the next trials of the scheduler search, and ends that stage once there is a winner.
void absorb_scores(Tuning& tuning, std::span<const double> scores);

}  // namespace assay::methods
