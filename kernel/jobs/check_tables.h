#pragma once

#include "kernel/jobs/check_subject.h"
#include "kernel/jobs/check_wire.h"
#include "kernel/jobs/finding.h"

/// Converts the state of a check to the tables of a result file, and back. docs/result-file.md describes the
/// tables.
namespace assay::jobs {

std::vector<Table> make_tables(const CheckState& state, const CheckSubject& subject,
                               const std::vector<Finding>& findings);
CheckState read_tables(std::vector<Table> tables);

/// Why sampling stopped: "goal", "step-cap", "horizon", "faults", "budget", "one-sided" or "plain-runs".
/// Empty if it has not stopped.
std::string stopped_by(const Inquiry& inquiry, const CheckRequest& request);
/// Returns "per-result" or "family-wise".
std::string confidence_kind(const stats::Goal& goal);

}  // namespace assay::jobs
