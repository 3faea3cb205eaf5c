#pragma once

#include "kernel/statespace/distributed/search_resources.h"
#include "kernel/statespace/ltl/property_automaton.h"
#include "kernel/statespace/successors/next_state_generator.h"

/// The explicit-state engine: a distributed breadth-first search of the product of a model and a property
/// automaton. It looks for a *witness*: a run that the automaton accepts, which is a finite path or a lasso.
///
/// The nodes are partitioned by their hash into *shards*, which are spread over the workers (*members*) of a
/// group. A *fault* is a run-time error of the model, which ends the run. See
/// docs/internals/distributed-search.md. Unless the search runs out of memory, its result does not depend on
/// the number of members and threads, nor on the checkpoints from which it has resumed.
namespace assay::statespace {

struct ExplorationContext {
  const logic::InitialStateFilter& initial_filter;
  const logic::SearchBudget& budget;
  /// If it is null, the search keeps to one shard on the calling thread, however large it grows.
  const SearchResources* resources;
  /// Distinguishes the checkpoints of this search from those of other searches in the same unit of work.
  std::string name;
};

/// The generator must observe the conditions of the problem's tableau.
logic::SearchResult search(const logic::SearchProblem& problem, const NextStateGenerator& generator,
                           const ExplorationContext& context);

enum class LassoDetection : bool { Off, On };

/// Searches with any automaton. All members of the group must make the call, and get the same result.
logic::SearchResult search(const NextStateGenerator& generator, PropertyAutomaton& automaton,
                           LassoDetection lasso_detection, const ExplorationContext& context,
                           BoundedMemoryResource& memory);

/// Returns the result of a search that a std::bad_alloc has ended on this worker only. In a group it throws
/// std::bad_alloc again: the other members do not know of the failure, and only the coordinator can stop
/// them.
logic::SearchResult out_of_memory_alone(const ExplorationContext& context);

}  // namespace assay::statespace
