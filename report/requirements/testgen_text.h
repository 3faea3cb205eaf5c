#pragma once

#include <string>

#include "kernel/requirements/testgen/testgen_job.h"

namespace assay::report {

std::string describe_results(const testgen::TestgenJob& job);

/// Its tests, and what they leave uncovered.
std::string describe_batch(const testgen::TestgenJob& job, const testgen::TestBatch& batch);

/// "12 tests for 4 decisions, and 3 at boundaries."
std::string describe_size(const testgen::TestgenJob& job);

}  // namespace assay::report
