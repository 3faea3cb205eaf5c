#pragma once

#include "kernel/smc/check_request.h"
#include "kernel/smc/query_state.h"

/// The state of a check job. A result file stores it in encoded form, beside the tables that users read.
namespace assay::smc {

struct CheckState {
  CheckRequest request;
  std::optional<stats::Precision> extension;  ///< A tighter goal that the user gave later.
  std::vector<std::uint64_t> positions;       ///< For each stream, the number of merged units.
  std::vector<QueryState> query_states;       ///< Indexed by query.
  std::vector<LaterStream> later_streams;     ///< In the order of their streams, finished ones included.

  /// The scheduler under which the query's runs are simulated, if one has been chosen.
  std::optional<methods::SchedulerId> scheduler_of(std::size_t query) const {
    const std::optional<methods::Tuning>& tuning = query_states[query].tuning;
    return tuning && tuning->is_finished() ? tuning->scheduler : request.methods.scheduler;
  }
};

}  // namespace assay::smc
