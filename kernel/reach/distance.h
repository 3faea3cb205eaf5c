#pragma once

#include "kernel/ir/evaluate.h"

namespace assay::reach {

/// How far the state is from one in which the condition holds, in the units of what that compares (the branch
/// distance of Korel, 1990). It is 0 just where it holds, and infinite where it has no value.
double distance_to(const ir::ExprPool& pool, ir::ExprId condition, ir::StateView state);

}  // namespace assay::reach
