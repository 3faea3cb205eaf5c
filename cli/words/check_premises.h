#pragma once

#include <string>

#include "kernel/jobs/check_job.h"

/// What the results of a check rest on that neither the model nor the properties say.
namespace assay::cli {

/// Which steps of a run each property has judged. Empty without a horizon.
std::string describe_judged_steps(const jobs::CheckJob& job);
/// Empty if the model gives every choice its probabilities.
std::string describe_assumed_distributions(const jobs::CheckSubject& subject);

}  // namespace assay::cli
