#pragma once

#include "kernel/smt/rounding_conflict.h"

/// Refines the abstraction of floating point by incremental linearization (Cimatti et al., 2018), which is
/// applied here to rounding as well as to elementary functions. floating_point_solver.h calls this after Z3
/// has found a solution in real arithmetic. A *conflict* is a set of comparisons that hold in that solution,
/// but not all in floating point. An *abstracted term* is one whose value Z3 knows only approximately, such
/// as a rounded sum or a sine; see real_encoder.h.
namespace assay::smt {

/// Returns linear lemmas about the conflict's abstracted terms that are true in floating point, but that the
/// solution violates.
std::vector<z3::expr> find_lemmas(const RoundingConflict& conflict, RealEncoder& reals,
                                  TermValuation& solved);

}  // namespace assay::smt
