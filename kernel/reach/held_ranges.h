#pragma once

#include "kernel/ir/model.h"

namespace assay::reach {

/// For each variable of a script, a range that it never leaves. One that nothing writes is taken to be a
/// parameter, and keeps its declared range.
std::vector<ir::Range> held_ranges(const ir::Model& model);

}  // namespace assay::reach
