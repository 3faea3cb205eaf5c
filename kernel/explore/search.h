#pragma once

#include "kernel/explore/guide.h"
#include "kernel/explore/machine.h"
#include "kernel/parallel/thread_team.h"

/// The explicit-state engine: a parallel breadth-first search of the product of a model and a property
/// automaton. Its result does not depend on the number of threads.
namespace assay::explore {

struct Expedition {
  const logic::Roots& roots;
  const logic::Budget& budget;
  ThreadTeam* team;  ///< If it is null, the search runs on the calling thread.
};

/// The generator must observe the conditions of the problem's tableau.
logic::Finding search(const logic::Problem& problem, const Machine& machine, const Expedition& expedition);

enum class Loops : bool { Ignored, Sought };

/// Searches with any automaton. Only its setup may throw std::bad_alloc. After that, running out of memory is
/// reported in the result.
logic::Finding search(const Machine& machine, Guide& guide, Loops loops, const Expedition& expedition,
                      Meter& meter);

}  // namespace assay::explore
