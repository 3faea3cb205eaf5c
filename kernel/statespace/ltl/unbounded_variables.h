#pragma once

#include "kernel/statespace/ltl/sharded_product.h"

namespace assay::statespace {

/// Detects a search that would probably never end, because some variable keeps taking new values. Returns a
/// variable that may be unbounded, and has more than `max_distinct_values` values in a sample of the visited
/// nodes. All workers of the group must make this call.
std::optional<ir::VarId> find_unbounded_variable(ShardedProduct& product, std::uint64_t node_count);

}  // namespace assay::statespace
