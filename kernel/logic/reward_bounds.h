#pragma once

#include "kernel/logic/query.h"

namespace assay::logic {

/// Writes reward bounds, such as "the goal is reached at a cost of at most 10", into the conditions of a
/// path. `sums[i]` is the reward of `bounds[i]` that has been accumulated up to the current state.
Formula with_reward_bounds(ir::ExprPool& pool, const SimplePath& path, const std::vector<RewardBound>& bounds,
                           const std::vector<ir::ExprId>& sums);

}  // namespace assay::logic
