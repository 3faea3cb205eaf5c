#pragma once

#include "kernel/numeric/solver.h"

/// Decides a threshold that equals its value, or nearly so, in rational arithmetic. The probabilities,
/// rewards and threshold are read as the fractions that the user wrote (see short_numbers.h).
namespace assay::numeric {

/// Whether the solution is final, and rounding may have kept its verdict open or decided it.
bool is_near_tie(const Question& question, const Solution& solution);

/// Takes a question that is near a tie, and whose input passes `has_only_short_numerals`. Returns nothing if
/// the model is too large, if its numbers cannot be recovered, or if there is no exact method for the query.
std::optional<bool> exact_verdict(const ir::Model& model, const Question& question);

}  // namespace assay::numeric
