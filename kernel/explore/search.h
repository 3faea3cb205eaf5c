#pragma once

#include "kernel/explore/guide.h"
#include "kernel/explore/machine.h"
#include "kernel/parallel/thread_team.h"

/// The explicit engine: breadth first through the product of a machine and a guide. What it finds is the same
/// on any number of threads.
namespace assay::explore {

struct Expedition {
  const logic::Roots& roots;
  const logic::Budget& budget;
  ThreadTeam* team;  ///< With none, it works on the calling thread.
};

/// The machine must be that of the problem's tableau.
logic::Finding search(const logic::Problem& problem, const Machine& machine, const Expedition& expedition);

enum class Loops : bool { Ignored, Sought };

/// With any guide. It may throw std::bad_alloc only before it has begun.
logic::Finding search(const Machine& machine, Guide& guide, Loops loops, const Expedition& expedition,
                      Meter& meter);

}  // namespace assay::explore
