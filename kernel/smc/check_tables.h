#pragma once

#include "kernel/smc/check_job.h"

/// Converts the state of a check to the tables of a result file, and back. docs/reference/result-file.md
/// describes the tables. The columns of the results themselves are in check_result.cpp.
namespace assay::smc {

/// `state` is the job's own state.
std::vector<Table> make_check_tables(const CheckJob& job, const CheckState& state);
CheckState read_check_tables(std::vector<Table> tables);

}  // namespace assay::smc
