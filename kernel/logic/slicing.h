#pragma once

#include "kernel/logic/problem.h"

/// The cone-of-influence reduction: what neither a problem's formulas nor a fault depend on can be left out.
namespace assay::logic {

/// Those of the carried variables that are in the cone. Where they repeat, so does all that matters of a run.
std::vector<ir::VarId> relevant_carried(const Problem& problem);

struct Slice {
  Problem problem;
  std::vector<ir::VarId> dropped_draws;  ///< Its witnesses have no choices for these.
};

/// Keeps the variables in `also_observed` too.
Slice slice(const Problem& problem, const std::vector<ir::VarId>& also_observed);

}  // namespace assay::logic
