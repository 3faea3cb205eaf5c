#pragma once

#include "kernel/statespace/ltl/product_generator.h"

/// Finds lasso-shaped witnesses among the stored product nodes, by an SCC-based emptiness check.
namespace assay::statespace {

/// Returns a run that ends in an accepting cycle of stored nodes, with a shortest prefix to such a cycle.
///
/// The search stores no edges, so this generates again those that an accepting cycle could use. The
/// automaton's own SCCs rule out most of them. For `G !bad` under a fairness assumption, they rule out all
/// edges before the bad state.
std::optional<logic::Witness> find_lasso(const StateStorage& storage, const PropertyAutomaton& automaton,
                                         ProductGenerator& product,
                                         const std::vector<ir::Value>& fixed_values,
                                         const logic::SearchBudget& budget, BoundedMemoryResource& memory);

}  // namespace assay::statespace
