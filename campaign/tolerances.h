#pragma once

#include "campaign/job_options.h"
#include "kernel/simulation/trace/reference_comparison.h"

namespace assay::campaign {

/// Reads how far a run may be from its reference. Each word is such as "1e-3", "1%" or "N2=5". Throws
/// InputError.
trace::Tolerances read_tolerances(const StringList& words, const ir::Program& program);

}  // namespace assay::campaign
