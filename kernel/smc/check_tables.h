#pragma once

#include "kernel/smc/check_wire.h"
#include "kernel/smc/query_result.h"
#include "kernel/smc/query_set.h"

/// Converts the state of a check to the tables of a result file, and back. docs/reference/result-file.md
/// describes the tables.
namespace assay::smc {

std::vector<Table> make_check_tables(const CheckState& state, const QuerySet& query_set,
                                     const std::vector<QueryResult>& results);
CheckState read_check_tables(std::vector<Table> tables);

/// Why sampling stopped: "goal", "step-cap", "horizon", "faults", "budget", "one-sided" or "plain-runs".
/// Empty if it has not stopped.
std::string stopped_by(const QueryState& query_state, const CheckRequest& request);
/// Returns "per-result" or "family-wise".
std::string confidence_kind(const stats::SamplingGoal& goal);

}  // namespace assay::smc
