#pragma once

#include "campaign/model_lint.h"

/// Formats the findings of `assay lint` as text.
namespace assay::report {

using campaign::LintReport;

/// A finding's witness has the values of variables that show the defect. This returns them, without the
/// variables that the front end has generated.
reachability::PartialAssignment visible_witness_values(const review::LintFinding& finding,
                                                       const ir::Model& model);

std::string describe(const review::LintFinding& finding, const ir::Model& model);

/// Returns a line such as "2 errors, 1 warning; 3 waived."
std::string summarise(std::span<const LintReport> reviews);

}  // namespace assay::report
