#pragma once

#include <vector>

#include "kernel/ir/model.h"

/// Removes redundant overflow checks of reals from a script. Sums and products pass an infinity or a NaN on,
/// so in `t = a * b; x = t + c;` the check of x also finds an overflow of t.
namespace assay::ir {

/// Lets a scratch variable hold any value if a later check finds each of its overflows before anything but
/// scratch has changed. The run then faults in the same state. `ranges` has the known range of each variable,
/// and is widened with the declared ones. The caller must pass it to `assume_ranges`, which adds the later
/// checks.
void defer_overflow_checks(Model& model, std::vector<Range>& ranges);

}  // namespace assay::ir
