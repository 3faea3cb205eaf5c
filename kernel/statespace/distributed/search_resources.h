#pragma once

#include "kernel/support/parallel/thread_team.h"
#include "kernel/support/parallel/worker_group.h"

namespace assay::statespace {

/// What the searches of one unit of work may use, apart from their budget.
struct SearchResources {
  ThreadTeam* team = nullptr;  ///< If it is null, a search runs on the calling thread.
  WorkerGroup group;
  std::string unit;  ///< The name under which the checkpoints are kept.
  /// If true, the memory budget applies to each worker of the group. Otherwise it applies to all of them
  /// together.
  bool pools_memory = false;
};

}  // namespace assay::statespace
