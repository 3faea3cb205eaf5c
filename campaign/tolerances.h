#pragma once

#include "campaign/job_options.h"
#include "kernel/simulation/trace/reference_comparison.h"

/// Parses the tolerances with which `assay simulate` compares a run with its reference.
namespace assay::campaign {

/// Each word has a form such as "1e-3", "1%" or "N2=5". Throws InputError.
trace::Tolerances read_tolerances(const StringList& words, const ir::Program& program);

}  // namespace assay::campaign
