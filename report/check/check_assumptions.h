#pragma once

#include <string>

#include "kernel/smc/check_job.h"

/// What the results of a check rest on that neither the model nor the properties say.
namespace assay::report {

/// Which steps of a run each property has judged. Empty without a horizon.
std::string describe_relevant_steps(const smc::CheckJob& job);
/// Empty if the model gives every choice its probabilities.
std::string describe_assumed_distributions(const smc::QuerySet& query_set);

}  // namespace assay::report
