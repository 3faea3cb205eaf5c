#pragma once

#include <string>

#include "kernel/requirements/testgen/testgen_job.h"

/// Formats the results of `assay testgen` as text. A *batch* has the unit tests for one decision (Boolean
/// expression) of the model, or else all test sequences. A *gap* is a goal for which no test was found.
namespace assay::report {

std::string describe_results(const testgen::TestgenJob& job);

/// Lists the batch's tests, and what they leave uncovered.
std::string describe_batch(const testgen::TestgenJob& job, const testgen::TestBatch& batch);

/// Returns a line such as "12 tests for 4 decisions, and 3 at boundaries."
std::string describe_size(const testgen::TestgenJob& job);

}  // namespace assay::report
