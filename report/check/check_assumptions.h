#pragma once

#include <string>

#include "kernel/smc/check_job.h"

/// Describes the assumptions behind a check's results that neither the model nor the properties state.
namespace assay::report {

/// Says which steps of a run each property was evaluated on. The text is empty without a horizon.
std::string describe_relevant_steps(const smc::CheckJob& job);
/// Says which distributions were assumed. The text is empty if the model gives all probabilities.
std::string describe_assumed_distributions(const smc::QuerySet& query_set);

}  // namespace assay::report
