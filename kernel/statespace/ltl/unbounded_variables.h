#pragma once

#include "kernel/statespace/ltl/sharded_product.h"

namespace assay::statespace {

/// Detects a search that would probably never end, because some variable keeps taking new values. Returns a
/// variable that may be unbounded, and has more than `max_distinct_values` values in a sample of the visited
/// nodes. The nodes are partitioned by a hash into *shards*, which are spread over a group of workers. All of
/// them must make this call.
std::optional<ir::VarId> find_unbounded_variable(ShardedProduct& product, std::uint64_t node_count);

}  // namespace assay::statespace
