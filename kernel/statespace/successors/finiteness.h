#pragma once

#include "kernel/logic/slicing.h"
#include "kernel/support/diagnostic.h"

/// Checks whether the states of a model can be enumerated, and chooses the part of the model to search.
namespace assay::statespace {

/// Returns why the states cannot be enumerated, if that is visible without a search: the model draws a real,
/// or makes too many draws in one step.
std::optional<Diagnostic> find_infinite_branching(const logic::SearchProblem& problem);

/// Whether the variable is a real, or an int with no range. It may still take only a few values, but only a
/// search can show that.
bool may_be_unbounded(const ir::Variable& variable);
/// A search gives up once it has seen this many distinct values of one such variable.
inline constexpr std::size_t max_distinct_values = 100'000;

/// Returns the problem's slice (its cone of influence) if the model has a high branching factor or a variable
/// that may be unbounded. Otherwise it returns the whole problem, so that the reported number of states is
/// that of the model.
logic::SlicedProblem slice_for_search(const logic::SearchProblem& problem,
                                      const std::vector<ir::VarId>& also_observed);
Diagnostic describe_unbounded(const logic::SearchProblem& problem, ir::VarId variable);

}  // namespace assay::statespace
