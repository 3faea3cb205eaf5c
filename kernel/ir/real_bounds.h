#pragma once

#include <vector>

#include "kernel/ir/program.h"

/// Infers invariant ranges for the real variables of a script, by abstract interpretation with widening.
namespace assay::ir {

/// Returns, for each variable, a range that it never leaves in a run from the initial state. The range is
/// narrower than the declared one for a real that filters, limits or sums bounded values. The bounds are
/// loose, because their purpose is only to prove that nothing overflows.
std::vector<Range> infer_real_ranges(const Program& program);

}  // namespace assay::ir
