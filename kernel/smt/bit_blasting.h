#pragma once

#include "kernel/smt/conflict.h"

namespace assay::smt {

/// What Z3's theory of floating point makes of a conflict.
struct BitPreciseAnswer {
  std::optional<z3::expr> lemma;  ///< If its literals cannot hold together: a clause that says so.
  std::vector<std::pair<z3::expr, ir::Value>>
      values;  ///< If they can: values of its variables for which they do.
};

/// That theory is exact but slow, since it turns each operation into a circuit. `steps` are in Z3's own
/// count. Nothing if they do not suffice, or if the conflict has a function that the theory lacks.
std::optional<BitPreciseAnswer> solve_bit_precisely(const Conflict& conflict, Reals& reals, Valuation& solved,
                                                    unsigned steps);

}  // namespace assay::smt
