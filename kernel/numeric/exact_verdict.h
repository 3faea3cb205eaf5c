#pragma once

#include "kernel/numeric/solver.h"

/// Decides a threshold that equals its value, or nearly so, in rational arithmetic. The probabilities,
/// rewards and threshold are read as the fractions that the user wrote (see short_numbers.h).
namespace assay::numeric {

/// Whether the solution is final, and has left a threshold undecided.
bool is_tie(const Question& question, const Solution& solution);

/// A quick test of the kind of model and query, and of the size that the engine has found.
bool may_have_exact_verdict(const ir::Model& model, const Question& question, const Solution& solution);

struct ExactVerdict {
  bool holds;
  Bounds value;  ///< The nearest doubles around the exact value.
};

/// The text of the model and of the question must pass `languages::has_recoverable_numbers`. Returns nothing
/// if the model is too large, if its numbers cannot be recovered, or if there is no exact method for the
/// query.
std::optional<ExactVerdict> exact_verdict(const ir::Model& model, const Question& question);

}  // namespace assay::numeric
