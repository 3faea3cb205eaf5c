#pragma once

#include "kernel/requirements/review/checks.h"

/// The lint check for assignments that can leave a variable's declared range.
namespace assay::review {

/// Returns the condition that the value is outside the variable's range. Returns nothing if the value's
/// static range rules that out, or if the user has declared no range.
std::optional<ir::ExprId> out_of_range_condition(ir::Model& model, ir::VarId variable, ir::ExprId value);

/// Returns the reporter that turns the answer to the query `out_of_range` into a finding. If `needs_run` is
/// set, the violation is reported only if a run from the initial state reaches it.
FindingReporter range_reporter(const ir::Variable& variable, const std::string& owner, const Span& span,
                               const ReachabilityOracle::ReachabilityQuery* out_of_range, bool needs_run);

}  // namespace assay::review
