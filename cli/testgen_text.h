#pragma once

#include <string>

#include "kernel/jobs/testgen_job.h"

namespace assay::cli {

std::string describe_results(const jobs::TestgenJob& job);

}  // namespace assay::cli
