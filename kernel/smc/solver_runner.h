#pragma once

#include "kernel/job.h"
#include "kernel/numeric/solver.h"
#include "kernel/smc/query_set.h"
#include "kernel/smc/solver_state.h"

namespace assay::smc {

/// The payload of a lease of a SolverTask.
struct SolverBatch {
  SolverTask task;
  numeric::PrecisionGoal goal;
  std::uint64_t memory = UINT64_MAX;  ///< The user's limit, in bytes.
};

/// The result of such a lease is a list of these, and so is a report of its progress.
struct SolvedQuery {
  std::uint64_t query = 0;
  numeric::Solution solution;
};

/// Runs the numerical engine in a worker. Returns nothing useful once the lease has been cancelled.
std::vector<SolvedQuery> run_solver_task(const QuerySet& query_set, const SolverBatch& batch,
                                         const WorkerContext& context);

}  // namespace assay::smc
