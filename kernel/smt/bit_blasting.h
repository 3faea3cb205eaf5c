#pragma once

#include "kernel/smt/rounding_conflict.h"

/// Decides a rounding conflict exactly, by bit-blasting it with Z3's floating-point theory. A rounding
/// conflict is a set of comparisons (its *literals*) that Z3 has satisfied in real arithmetic, but that fail
/// when they are computed in floating point. This is the last resort of floating_point_solver.h, when lemmas
/// about rounding do not settle the conflict.
namespace assay::smt {

/// The result for one conflict.
struct BitPreciseAnswer {
  /// If the literals are unsatisfiable together, a clause that says so.
  std::optional<z3::expr> lemma;
  std::vector<std::pair<z3::expr, ir::Value>>
      values;  ///< If they are satisfiable, values of the variables that satisfy them.
};

/// Bit-blasting is exact but slow, because it turns each operation into a circuit. `solved` is Z3's solution
/// in real arithmetic, and `steps` is Z3's resource limit. Returns nothing if that is exceeded, or if the
/// conflict is too large or has a function that the theory lacks.
std::optional<BitPreciseAnswer> solve_bit_precisely(const RoundingConflict& conflict, RealEncoder& reals,
                                                    TermValuation& solved, unsigned steps);

}  // namespace assay::smt
