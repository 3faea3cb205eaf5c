#pragma once

#include <span>

#include "kernel/smt/valuation.h"

namespace assay::smt {

/// Why one of Z3's solutions is none in floating point: some comparisons that it relies on, of which at least
/// one comes out otherwise when its inputs are computed with. No other comparison that it relies on shares a
/// term with them, so they can be mended or refuted by themselves.
struct Conflict {
  std::vector<z3::expr> literals;               ///< Each holds as solved.
  std::vector<const Reals::Unknown*> unknowns;  ///< Those that they depend on.
};

Conflict find_conflict(std::span<const z3::expr> constraints, const Reals& reals, Valuation& solved,
                       Valuation& computed);

}  // namespace assay::smt
