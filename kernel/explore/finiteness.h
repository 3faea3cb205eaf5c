#pragma once

#include "kernel/base/diagnostic.h"
#include "kernel/logic/slicing.h"

/// Whether the states of a model can be counted out.
namespace assay::explore {

/// Why not, if that shows without a search: it draws a real, or too much at once.
std::optional<Diagnostic> find_infinity(const logic::Problem& problem);

/// A real, or an int with no range. It may take few values all the same, which only a search can tell.
bool may_be_unbounded(const ir::Variable& variable);
/// A search gives up on such a variable once it has seen this many values of it.
inline constexpr std::size_t most_values = 100'000;

/// What is to be searched: the problem's slice, if the whole has a wide choice or a variable that may be
/// unbounded. Else that is the whole, so that the count of states is that of the model.
logic::Slice part_to_search(const logic::Problem& problem, const std::vector<ir::VarId>& also_observed);
Diagnostic describe_unbounded(const logic::Problem& problem, ir::VarId variable);

}  // namespace assay::explore
