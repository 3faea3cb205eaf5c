#pragma once

#include "kernel/smc/check_request.h"
#include "kernel/smc/query_state.h"

namespace assay::smc {

/// All that is needed to make any numbered run of a check again.
struct RunSource {
  CheckRequest request;
  std::vector<QueryState> query_states;  ///< Indexed by query. Empty if the check has not been started.
};

/// Returns nullopt if the job has no numbered runs.
std::optional<RunSource> run_source_of(const Job& job);

}  // namespace assay::smc
