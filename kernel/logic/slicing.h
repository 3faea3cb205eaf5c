#pragma once

#include "kernel/logic/search_problem.h"

/// Cone-of-influence reduction of a search problem. It removes the variables and statements on which neither
/// the formulas nor any fault depend.
namespace assay::logic {

/// Returns the variables that slicing keeps and that pass a value from one step to the next. If their values
/// repeat, a run has closed a loop.
std::vector<ir::VarId> carried_variables_in_cone(const SearchProblem& problem);

/// A problem from which everything outside the cone of influence has been removed.
struct SlicedProblem {
  SearchProblem problem;
  std::vector<ir::VarId> dropped_draws;  ///< Witnesses of the sliced problem have no values for these.
};

/// The variables in `also_observed` are treated as if the formulas read them.
SlicedProblem slice(const SearchProblem& problem, const std::vector<ir::VarId>& also_observed);

}  // namespace assay::logic
