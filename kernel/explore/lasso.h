#pragma once

#include "kernel/explore/expander.h"

namespace assay::explore {

/// A run that ends in a fair cycle among the stored nodes, and comes to it as early as any.
///
/// A search keeps no edges. Those that a fair cycle could use are made again here, and the guide alone rules
/// out most: of `G !bad` under a fairness assumption, all that come before the bad state.
std::optional<logic::Witness> find_lasso(const Store& store, const Guide& guide, Expander& expander,
                                         const std::vector<ir::Value>& pins, const logic::Budget& budget,
                                         Meter& meter);

}  // namespace assay::explore
