#pragma once

#include "cli/options.h"
#include "kernel/simulation/trace/reference_comparison.h"

namespace assay::cli {

/// Each word is like "1e-3", "1%", "N2=5" or "pump.*=2%". Throws InputError.
trace::Tolerances read_tolerances(const StringList& words, const ir::Program& program);

}  // namespace assay::cli
