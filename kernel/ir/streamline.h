#pragma once

#include "kernel/ir/program.h"

namespace assay::ir {

/// Makes all expressions anew, knowing that each variable stays in its range. Checks that then cannot fail
/// fall away.
void assume_ranges(Program& program, const std::vector<Range>& ranges);

/// A script that gives its monitors the same outcomes with less work, in runs from its initial state. It is
/// for compiled code, and may have more variables.
Program streamlined(Program program);

}  // namespace assay::ir
