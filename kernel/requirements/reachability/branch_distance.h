#pragma once

#include "kernel/ir/evaluate.h"

/// The branch distance (Korel, 1990), which is the fitness function of search-based testing.
namespace assay::reachability {

/// Returns how far the state is from satisfying the condition, in the units of the values that it compares.
/// For example, `x >= 10` has the distance 3 if x is 7. The distance is 0 exactly if the condition holds, and
/// infinite if the condition is undefined.
double branch_distance(const ir::ExprPool& pool, ir::ExprId condition, ir::StateView state);

}  // namespace assay::reachability
