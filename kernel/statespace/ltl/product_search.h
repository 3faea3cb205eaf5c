#pragma once

#include "kernel/statespace/ltl/property_automaton.h"
#include "kernel/statespace/successors/next_state_generator.h"
#include "kernel/support/parallel/thread_team.h"

/// The explicit-state engine: a parallel breadth-first search of the product of a model and a property
/// automaton. Its result does not depend on the number of threads.
namespace assay::statespace {

struct ExplorationContext {
  const logic::InitialStateFilter& initial_filter;
  const logic::SearchBudget& budget;
  ThreadTeam* team;  ///< If it is null, the search runs on the calling thread.
};

/// The generator must observe the conditions of the problem's tableau.
logic::SearchResult search(const logic::SearchProblem& problem, const NextStateGenerator& generator,
                           const ExplorationContext& context);

enum class LassoDetection : bool { Off, On };

/// Searches with any automaton. Only its setup may throw std::bad_alloc. After that, running out of memory is
/// reported in the result.
logic::SearchResult search(const NextStateGenerator& generator, PropertyAutomaton& automaton,
                           LassoDetection lasso_detection, const ExplorationContext& context,
                           BoundedMemoryResource& memory);

}  // namespace assay::statespace
