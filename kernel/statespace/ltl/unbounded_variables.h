#pragma once

#include "kernel/statespace/ltl/sharded_product.h"

namespace assay::statespace {

/// Collective. Returns a variable that may be unbounded, and has more than `max_distinct_values` values in a
/// sample of the product's nodes.
std::optional<ir::VarId> find_unbounded_variable(ShardedProduct& product, std::uint64_t node_count);

}  // namespace assay::statespace
