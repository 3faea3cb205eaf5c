#pragma once

#include "kernel/explore/search.h"

namespace assay::explore {

/// Searches for a run of the concrete machine whose letters no run of the abstract one has. The two must pack
/// their letters alike, and tell a fault by them.
logic::Finding search_beyond(const Machine& concrete, const Machine& abstract, const Expedition& expedition);

}  // namespace assay::explore
