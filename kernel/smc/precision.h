#pragma once

#include "kernel/job_extension.h"
#include "kernel/smc/stats/sampling_plan.h"

/// Turns the user's options into the precision at which sampling stops.
namespace assay::smc {

/// Fills in the default half-width. Throws InputError if the options contradict each other.
stats::Precision resolve_precision(const PrecisionOptions& options);

/// The same for a check that already has a goal. A relative goal stays relative, and keeps what the options
/// do not set. A new number of runs is then a budget, unless the goal `is_met`, when it asks for that many
/// runs.
stats::Precision extend_precision(const stats::Precision& current, bool is_met, PrecisionOptions options);

}  // namespace assay::smc
