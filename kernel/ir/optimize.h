#pragma once

#include "kernel/ir/program.h"

/// The optimisation pipeline for scripts: range inference, deferring of checks, slicing, and hoisting of
/// invariant expressions.
namespace assay::ir {

/// Rebuilds all expressions on the assumption that each variable stays in the given range. Checks that can
/// then no longer fail are folded away.
void assume_ranges(Program& program, const std::vector<Range>& ranges);

/// Returns a faster program whose monitors give the same outcomes in all runs from the initial state. The
/// result is for compiled code only, and may have more variables.
Program optimize(Program program);

}  // namespace assay::ir
