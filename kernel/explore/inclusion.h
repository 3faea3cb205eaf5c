#pragma once

#include "kernel/explore/search.h"

/// Checks trace inclusion between two models, by an on-the-fly subset construction on the abstract one.
namespace assay::explore {

/// Searches for a run of the concrete model whose sequence of letters no run of the abstract model has. Both
/// generators must pack their letters in the same way, and a letter must show whether its state is a fault.
logic::Finding search_beyond(const Machine& concrete, const Machine& abstract, const Expedition& expedition);

}  // namespace assay::explore
