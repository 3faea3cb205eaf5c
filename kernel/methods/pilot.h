#pragma once

#include "kernel/methods/rig.h"
#include "kernel/methods/setup.h"

namespace assay::methods {

/// With the stages that such a question needs.
Tuning first_tuning(const Options& options, Optimum optimum, bool is_long_run, bool is_probability);

/// Does the first stage, which must not be the search. Throws InputError and Cancelled.
Tuning after_stage(const Brief& brief, Tuning tuning, const Bench& bench);

/// Takes the scores of the search's next trials.
void absorb_scores(Tuning& tuning, std::span<const double> scores);

}  // namespace assay::methods
