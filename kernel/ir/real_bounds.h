#pragma once

#include <vector>

#include "kernel/ir/program.h"

namespace assay::ir {

std::vector<Range> declared_ranges(const Model& model);

/// For each variable, a range that it never leaves in a run of a script from its initial state. It is
/// narrower than the declared one for reals that are filtered, limited or summed from bounded values. The
/// bounds are generous: they are for showing that nothing overflows.
std::vector<Range> bound_reals(const Program& program);

}  // namespace assay::ir
