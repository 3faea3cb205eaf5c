#pragma once

#include "kernel/statespace/ltl/product_search.h"

/// Checks trace inclusion between two models, by an on-the-fly subset construction on the abstract one.
namespace assay::statespace {

/// Searches for a run of the concrete model whose sequence of letters (the observed values of each state) no
/// run of the abstract model has. Both generators must pack their letters in the same way, and a letter must
/// show whether its state is a *fault*: a run-time error that ends the run.
logic::SearchResult search_trace_inclusion(const NextStateGenerator& concrete,
                                           const NextStateGenerator& abstract,
                                           const ExplorationContext& context);

}  // namespace assay::statespace
