#pragma once

#include <span>

#include "kernel/smt/valuation.h"

/// Explains why a solution in real arithmetic is not a solution in floating point. This is a part of the
/// refinement loop in floating_point_solver.h. An *abstracted term* is one whose floating-point value Z3
/// knows only approximately, such as a rounded sum.
namespace assay::smt {

/// A set of comparisons on which Z3's solution relies. At least one of them has the other truth value when it
/// is computed in floating point. They share no term with the other comparisons on which the solution relies,
/// so they can be repaired or refuted on their own.
struct RoundingConflict {
  std::vector<z3::expr> literals;  ///< Each is true in Z3's solution.
  /// The abstracted terms on which the literals depend.
  std::vector<const RealEncoder::AbstractedTerm*> abstracted_terms;
};

/// `solved` has the values that Z3 found. `computed` has those that floating point gives for the same inputs.
RoundingConflict find_conflict(std::span<const z3::expr> constraints, const RealEncoder& reals,
                               TermValuation& solved, TermValuation& computed);

}  // namespace assay::smt
