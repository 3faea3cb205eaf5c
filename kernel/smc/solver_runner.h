#pragma once

#include "kernel/job.h"
#include "kernel/numeric/solver.h"
#include "kernel/smc/query_set.h"
#include "kernel/smc/solver_state.h"

namespace assay::smc {

/// The result of a lease of a LaterStream is a list of these, and so is a report of its progress.
struct SolvedQuery {
  std::uint64_t query = 0;
  numeric::Solution solution;
};

/// Runs the numerical engine in a worker. Returns nothing useful once the lease has been cancelled.
std::vector<SolvedQuery> run_solver_task(const QuerySet& query_set, const frontends::Input& input,
                                         const SolverBatch& batch, const WorkerContext& context,
                                         numeric::StateSpaceCache& cache);

}  // namespace assay::smc
