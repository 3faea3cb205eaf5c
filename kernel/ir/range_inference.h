#pragma once

#include "kernel/ir/model.h"

/// Interval analysis of a script, which narrows the declared ranges of its variables.
namespace assay::ir {

/// Returns for each variable a range that it never leaves. A variable that no code writes is treated as a
/// parameter, and keeps its declared range.
std::vector<Range> infer_ranges(const Model& model);

}  // namespace assay::ir
