#pragma once

#include "kernel/frontends/parsed_model.h"
#include "kernel/requirements/review/lint.h"

/// What `assay lint` has found, in words.
namespace assay::report {

struct LintReport {
  frontends::Input input;
  frontends::InstrumentedModel instrumented;  ///< Empty if the model is unreadable.
  review::LintFindings findings;
};

/// The values that show it, of the variables that the user knows.
reachability::PartialAssignment visible_witness_values(const review::LintFinding& finding,
                                                       const ir::Model& model);

std::string describe(const review::LintFinding& finding, const ir::Model& model);

/// "2 errors, 1 warning; 3 waived."
std::string summarise(std::span<const LintReport> reviews);

}  // namespace assay::report
